export type Json = string | number | boolean | null | readonly Json[] | JsonObject;

/** A key whose value is `undefined` counts as absent, as it does for `JSON.stringify`. */
export type JsonObject = { readonly [key: string]: Json | undefined };
