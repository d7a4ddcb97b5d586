// The part that build.js uses, so that checking its types need not install the whole engine.
declare module "@bytecodealliance/componentize-js" {
  export function componentize(options: {
    sourcePath: string;
    witWorld: string;
    worldName: string;
    disableFeatures: string[];
  }): Promise<{ component: Uint8Array }>;
}
