import 'uplot/dist/uPlot.min.css';
import './styles/base.css';
import './styles/list.css';
import './styles/service.css';
import { type JSX, render } from 'preact';
import { useState } from 'preact/hooks';
import { ListPage } from './list/list-page.tsx';
import { EVERY_SERVICE } from './list/query.ts';
import { useRoute } from './route.ts';
import { ServicePage } from './service/service-page.tsx';

function App(): JSX.Element {
  const key = useRoute();
  // Kept here so that the list is as it was left after a visit to a Service.
  const [query, setQuery] = useState(EVERY_SERVICE);
  return key === null ? (
    <ListPage query={query} onQuery={setQuery} />
  ) : (
    <ServicePage key={key} service={key} />
  );
}

render(<App />, document.getElementById('app')!);
