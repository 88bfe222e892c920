// nx loads this with `require`, and on Node 20 it can't read TypeScript by itself.
module.exports = require('tsx/cjs/api').require('./version-actions.ts', __filename);
