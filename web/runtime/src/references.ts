// Types that check the paths and the clip names in a game's code against the file that the Vite plugin writes.

declare global {
  /** From each asset's path to its type. */
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface SmeltAssets {}
  /** Has a key for each clip of each model. */
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface SmeltClips {}
}

type PathsOf<Type> = { [Path in keyof SmeltAssets]: SmeltAssets[Path] extends Type ? Path : never }[keyof SmeltAssets];
type Rooted<Given> = Given extends `/${string}` ? Given : Given extends `./${infer Rest}` ? `/${Rest}` : `/${Given & string}`;
/** Text that is put together as the game runs cannot be checked. */
type IsOpen<Given extends string> = Record<never, never> extends Record<Given, true> ? true : false;
type Guid = `${string}-${string}-${string}-${string}-${string}`;
type IsGuid<Given> = Given extends `${string}${'.' | '/'}${string}` ? false : Given extends Guid ? true : false;
type FileOf<Given> = Given extends `${infer File}#${string}` ? File | Given : Given;

/** An asset's path or GUID. A literal path must be that of an asset of this type, if the project's types are there. */
export type Reference<Given extends string, Type extends string = string> =
  [keyof SmeltAssets] extends [never] ? Given
    : true extends IsOpen<Given> | IsGuid<Given> ? Given
      : Given extends unknown ? ([Rooted<FileOf<Given>> & PathsOf<Type>] extends [never] ? PathsOf<Type> : Given) : never;

export type ClipName<Given extends string> =
  [keyof SmeltAssets] extends [never] ? Given : true extends IsOpen<Given> ? Given : Given extends keyof SmeltClips ? Given : keyof SmeltClips;
