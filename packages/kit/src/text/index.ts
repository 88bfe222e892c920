export { decodeText } from './decode.js';
export { nearest } from './nearest.js';
export { findMatches, patternMistake } from './pattern.js';
