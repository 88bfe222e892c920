export { membersOf, workspaceOf } from '@prebrief/kit/packages';
