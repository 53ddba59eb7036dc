import { type Message, SmeltError, convert } from 'smelt-assets/bytes';

export interface Answer {
  name: string;
  glb?: Uint8Array;
  messages: Pick<Message, 'text'>[];
}

async function optimize(dropped: File[]): Promise<Answer> {
  const input = dropped.find(({ name }) => /\.(fbx|obj|glb|gltf|vrm|pmx)$/i.test(name))?.name;
  if (!input) return { name: '', messages: [{ text: 'None of those files is a model.' }] };
  const name = input.replace(/\.\w+$/, '.glb');
  const files = Object.fromEntries(await Promise.all(dropped.map(async (file) => [file.name, await file.arrayBuffer()] as const)));
  try {
    const result = await convert(files, { input, output: `out/${name}`, optimize: true });
    return { name, glb: result.files[`out/${name}`], messages: result.report.messages };
  } catch (error) {
    return { name, messages: error instanceof SmeltError ? error.report.messages : [{ text: String(error) }] };
  }
}

self.onmessage = async ({ data }: MessageEvent<File[]>) => self.postMessage(await optimize(data));
