import type { Checker } from '../checker.js';
import { biome } from './biome.js';
import { cargoCheck, clippy } from './cargo.js';
import { eslint } from './eslint.js';
import { goVet } from './go-vet.js';
import { mypy } from './mypy.js';
import { oxlint } from './oxlint.js';
import { pyright } from './pyright.js';
import { ruff } from './ruff.js';

export const CHECKERS: readonly Checker[] = [eslint, biome, oxlint, ruff, mypy, pyright, cargoCheck, clippy, goVet];
