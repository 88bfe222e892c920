import { serveProviders } from '@prebrief/runtime/worker';

serveProviders();
