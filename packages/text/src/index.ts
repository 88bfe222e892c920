export { decodeText } from './decode.js';
export { nearest } from './nearest.js';
