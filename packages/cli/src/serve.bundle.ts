export { serve } from './daemon/serve.js';
