export { providersMenu } from './manage/menu.js';
