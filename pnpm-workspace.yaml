packages:
  - packages/*
  - bench
  - deploy
  - e2e
verifyDepsBeforeRun: install
allowBuilds:
  esbuild: false
  protobufjs: false
overrides:
  # Fastify's test injector would take cookie 2, which needs Node 22.
  cookie: ^1.0.2
