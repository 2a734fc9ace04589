// The one place that imports prom-client. Its global registry is never used: each program passes its own.
export { Counter, Gauge, Histogram, Registry } from 'prom-client';
