// The package's entry point also loads fetch, WebSocket, caches and mocks, which would double the sidecar's start-up time.
declare module 'undici/lib/dispatcher/client.js' {
  export { Client as default } from 'undici';
}
