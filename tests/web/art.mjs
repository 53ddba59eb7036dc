// Small generated sources.
import { PNG } from 'pngjs';

/** Numbers from 0 to 1, always the same for one seed. */
export function seeded(seed) {
  let state = seed + 1;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** `colorAt(x, y)` gives RGB or RGBA. */
export function paintPng(width, height, colorAt) {
  const data = Buffer.alloc(4 * width * height, 255);
  for (let i = 0; i < width * height; i++) data.set(colorAt(i % width, Math.floor(i / width)), 4 * i);
  return PNG.sync.write({ width, height, data }, { deflateLevel: 1, filterType: 1 });
}

/** Gradients with grain, about `base`: as hard to encode as a photograph. */
export function grainyPng(side, seed, base = [128, 128, 128]) {
  const random = seeded(seed);
  return paintPng(side, side, (x, y) => base.map((value, c) => Math.min(255, Math.max(0, value + 20 * Math.sin((x + c * y) / 17) + 24 * (random() - 0.5)))));
}

/**
 * An unlit sphere of radius 1, as a GLB. `texture` is a URI, or a PNG to embed. With `clip`, a clip named "slide" takes
 * it from X = 0 to 4 in a second: by its node, which has no name, or with `skinned` by its root bone. `edit` may change its JSON.
 */
export function ballGlb({ color = [1, 1, 1], texture, rings = 12, clip = false, skinned = false, edit = () => {} } = {}) {
  const [positions, uvs, indices] = [[], [], []];
  for (let i = 0; i < (rings + 1) ** 2; i++) {
    const [u, v] = [(i % (rings + 1)) / rings, Math.floor(i / (rings + 1)) / rings];
    positions.push(Math.sin(Math.PI * v) * Math.sin(2 * Math.PI * u), Math.cos(Math.PI * v), Math.sin(Math.PI * v) * Math.cos(2 * Math.PI * u));
    uvs.push(u, v);
    if (u < 1 && v < 1 && v > 0) indices.push(i, i + rings + 1, i + 1);
    if (u < 1 && v < 1 - 1.5 / rings) indices.push(i + 1, i + rings + 1, i + rings + 2);
  }
  const gltf = { asset: { version: '2.0' }, scene: 0, scenes: [{ nodes: [0] }], nodes: [{ mesh: 0 }], extensionsUsed: ['KHR_materials_unlit'], bufferViews: [], accessors: [] };
  const chunks = [];
  const view = (bytes) => {
    const byteOffset = Buffer.concat(chunks).length;
    chunks.push(bytes, Buffer.alloc(-bytes.length & 3));
    return gltf.bufferViews.push({ buffer: 0, byteOffset, byteLength: bytes.length }) - 1;
  };
  const accessor = (array, type, more = {}) => gltf.accessors.push({
    bufferView: view(Buffer.from(array.buffer)), type, count: array.length / Number(type[3] === 'L' ? 1 : type[3]),
    componentType: { Float32Array: 5126, Uint32Array: 5125, Uint8Array: 5121 }[array.constructor.name], ...more,
  }) - 1;

  const points = accessor(new Float32Array(positions), 'VEC3', { min: [-1, -1, -1], max: [1, 1, 1] });
  const attributes = { POSITION: points, NORMAL: accessor(new Float32Array(positions), 'VEC3'), TEXCOORD_0: accessor(new Float32Array(uvs), 'VEC2') };
  gltf.meshes = [{ primitives: [{ attributes, indices: accessor(new Uint32Array(indices), 'SCALAR'), material: 0 }] }];
  gltf.materials = [{ name: 'Paint', pbrMetallicRoughness: { baseColorFactor: [...color, 1], metallicFactor: 0 }, extensions: { KHR_materials_unlit: {} } }];
  if (texture) {
    gltf.images = [typeof texture === 'string' ? { uri: texture } : { bufferView: view(texture), mimeType: 'image/png' }];
    gltf.textures = [{ source: 0 }];
    gltf.materials[0].pbrMetallicRoughness.baseColorTexture = { index: 0 };
  }
  if (skinned) {
    attributes.JOINTS_0 = accessor(new Uint8Array(2 * uvs.length), 'VEC4');
    attributes.WEIGHTS_0 = accessor(new Float32Array(2 * uvs.length).map((_, i) => (i % 4 ? 0 : 1)), 'VEC4');
    Object.assign(gltf, { nodes: [{ name: 'Root', children: [1] }, { name: 'Tip', translation: [0, 1, 0] }, { name: 'Ball', mesh: 0, skin: 0 }], skins: [{ joints: [0, 1] }], scenes: [{ nodes: [0, 2] }] });
  }
  if (clip) {
    const sampler = { input: accessor(new Float32Array([0, 1]), 'SCALAR', { min: [0], max: [1] }), output: accessor(new Float32Array([0, 0, 0, 4, 0, 0]), 'VEC3') };
    gltf.animations = [{ name: 'slide', samplers: [sampler], channels: [{ sampler: 0, target: { node: 0, path: 'translation' } }] }];
  }
  edit(gltf);

  const binary = Buffer.concat(chunks);
  const text = Buffer.from(JSON.stringify({ ...gltf, buffers: [{ byteLength: binary.length }] }));
  const json = Buffer.concat([text, Buffer.alloc(-text.length & 3, ' ')]);
  const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
  return Buffer.concat([words(0x46546c67, 2, 28 + json.length + binary.length, json.length, 0x4e4f534a), json, words(binary.length, 0x004e4942), binary]);
}
