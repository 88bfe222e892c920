export { providersMenu } from './wizard/menu.js';
