import { expect, test } from 'vitest';
import { patchCalls } from './calls.js';

test('a patch is one call for each file that it adds, changes, moves or deletes', () => {
  const lines = [
    ...['*** Begin Patch', '*** Add File: a b.md', '+*** Add File: quoted'],
    ...['  *** Update File: old.js ', '*** Move to: new.js', '@@', ' same', '-one', '+two'],
    ...['*** Delete File: gone.js', '*** End Patch'],
  ];
  const edit = (file_path, old_string = '', new_string = '') => ({
    name: 'Edit',
    input: { file_path, old_string, new_string },
  });
  expect(patchCalls(lines.join('\r\n'))).toEqual([
    { name: 'Write', input: { file_path: 'a b.md', content: '*** Add File: quoted\n' } },
    edit('old.js'),
    edit('new.js', 'one', 'two'),
    edit('gone.js'),
  ]);
  expect(patchCalls('--- a\n+++ b')).toEqual([]);
});
