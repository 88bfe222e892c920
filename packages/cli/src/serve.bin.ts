export { serve } from './session/serve.js';
