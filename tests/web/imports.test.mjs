import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { readGlb, solidPng } from './glb.mjs';
import { validatorErrors } from './validator.mjs';
import { smelt, tempFolder, trySmelt } from './workspace.mjs';

const TYPES = { 1: 'SCALAR', 2: 'VEC2', 3: 'VEC3', 4: 'VEC4', 16: 'MAT4' };
const COMPONENTS = { Uint8Array: 5121, Uint16Array: 5123, Float32Array: 5126 };

/** Writes a triangle's .gltf into a new folder. `change` gets its JSON, and a function that adds an accessor. */
function triangle(change) {
  const gltf = { asset: { version: '2.0' }, buffers: [], bufferViews: [], accessors: [], scenes: [{ nodes: [0] }], nodes: [{ mesh: 0 }] };
  const add = (values, width, Type = Float32Array) => {
    const bytes = Buffer.from(new Type(values).buffer);
    const bound = (pick) => Array.from({ length: width }, (_, k) => pick(...values.filter((value, i) => i % width === k)));
    const index = gltf.buffers.push({ byteLength: bytes.length, uri: `data:application/octet-stream;base64,${bytes.toString('base64')}` }) - 1;
    gltf.bufferViews.push({ buffer: index, byteLength: bytes.length });
    gltf.accessors.push({ bufferView: index, componentType: COMPONENTS[Type.name], count: values.length / width, type: TYPES[width], min: bound(Math.min), max: bound(Math.max) });
    return index;
  };
  gltf.meshes = [{ primitives: [{ attributes: { POSITION: add([0, 0, 0, 4, 0, 0, 0, 3, 0], 3) } }] }];
  change(gltf, add, gltf.meshes[0].primitives[0]);
  const file = path.join(tempFolder(), 'thing.gltf');
  fs.writeFileSync(file, JSON.stringify(gltf));
  return file;
}

function output(command, file, ...flags) {
  const out = path.join(tempFolder(), 'out.glb');
  smelt(command, file, '-o', out, ...flags);
  return out;
}

function built(file) {
  const folder = tempFolder();
  smelt('build', path.dirname(file), '-o', folder);
  return path.join(folder, `${path.basename(file)}.processed.glb`);
}

const clip = (add, ...tracks) => [{
  samplers: tracks.map(([, times, values, interpolation]) => ({ input: add(times, 1), output: values, interpolation })),
  channels: tracks.map(([target], sampler) => ({ sampler, target: typeof target === 'string' ? { node: 0, path: target } : target })),
}];

test('a pointer keeps its component type, and a required extension stays required', async () => {
  const pointer = (to) => ({ path: 'pointer', extensions: { KHR_animation_pointer: { pointer: to } } });
  const file = triangle((gltf, add, primitive) => {
    gltf.extensionsUsed = ['KHR_animation_pointer', 'KHR_materials_unlit', 'KHR_node_visibility'];
    gltf.extensionsRequired = ['KHR_materials_unlit'];
    gltf.materials = [{ extensions: { KHR_materials_unlit: {} } }];
    primitive.material = 0;
    Object.assign(gltf.nodes[0], { extensions: { KHR_node_visibility: { visible: true } }, extras: { frame: 0 } });
    gltf.animations = clip(add,
      [pointer('/nodes/0/extensions/KHR_node_visibility/visible'), [0, 1, 2], add([1, 0, 1], 1, Uint8Array), 'STEP'],
      [pointer('/nodes/0/extras/frame'), [0, 1, 2], add([0, 300, 7], 1, Uint16Array), 'STEP']);
  });
  for (const result of [output('convert', file), built(file)]) {
    const glb = readGlb(result);
    assert.deepEqual(glb.animations[0].samplers.map((sampler) => glb.accessors[sampler.output].componentType), [5121, 5123]);
    assert.ok(glb.extensionsRequired.includes('KHR_materials_unlit'));
    assert.deepEqual(glb.extensionsUsed.filter((name) => name.startsWith('SMELT')), []);
    assert.deepEqual(await validatorErrors(result), []);
  }
});

const skinned = (gltf, add, primitive, skin) => {
  gltf.nodes.push({}, { translation: [0, 1, 0] });
  gltf.scenes[0].nodes.push(1, 2);
  gltf.nodes[0].skin = 0;
  gltf.skins = [skin];
  primitive.attributes.JOINTS_0 = add([0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0], 4, Uint8Array);
  primitive.attributes.WEIGHTS_0 = add([0.5, 0.2, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0], 4);
};

const FAULTS = {
  'keys before time 0': (gltf, add) => (gltf.animations = clip(add, ['translation', [-1, 1], add([0, 0, 0, 1, 0, 0], 3)])),
  'two keys at one time': (gltf, add) => (gltf.animations = clip(add, ['scale', [0, 1, 1, 2], add([1, 1, 1, 2, 2, 2, 5, 5, 5, 1, 1, 1], 3)])),
  'two tracks for one property': (gltf, add) => (gltf.animations = clip(add, ...[1, 2].map((x) => ['translation', [0, 1], add([0, 0, 0, x, 0, 0], 3)]))),
  'a spline of one key': (gltf, add) => (gltf.animations = clip(add, ['translation', [0], add([0, 0, 0, 1, 2, 3, 0, 0, 0], 3), 'CUBICSPLINE'])),
  'long quaternions': (gltf, add) => {
    gltf.nodes[0].rotation = [0, 0, 0, 0.5];
    gltf.animations = clip(add, ['rotation', [0, 1], add([0, 0, 0, 2, 0, 1, 0, 1], 4)]);
  },
  'normals and tangents of no length': (gltf, add, { attributes }) => Object.assign(attributes, { NORMAL: add([0, 0, 0, 0, 0, 3, 0, 0, 1], 3), TANGENT: add(Array(12).fill(0), 4) }),
  'colours of 255': (gltf, add, { attributes }) => (attributes.COLOR_0 = add(Array(9).fill(255), 3)),
  'factors out of range, and a texture without UVs': (gltf, add, primitive) => {
    gltf.images = [{ uri: `data:image/png;base64,${solidPng([9, 9, 9, 255]).toString('base64')}` }];
    gltf.textures = [{ source: 0 }];
    gltf.materials = [{ emissiveFactor: [3, 0, 0], pbrMetallicRoughness: { roughnessFactor: 1.5, baseColorTexture: { index: 0 } } }];
    primitive.material = 0;
  },
  'a camera without a near plane': (gltf) => {
    gltf.cameras = [{ type: 'perspective', perspective: { yfov: 1, znear: 0 } }];
    gltf.nodes[0].camera = 0;
  },
  'joints without a common root, and weights that fall short': (...parts) => skinned(...parts, { joints: [1, 2], skeleton: 2 }),
  'a joint that is listed twice': (...parts) => skinned(...parts, { joints: [1, 1] }),
  'a skin on a mesh without weights': (gltf) => {
    gltf.skins = [{ joints: [0] }];
    gltf.nodes[0].skin = 0;
  },
};

for (const [fault, change] of Object.entries(FAULTS)) {
  test(`build and doctor --fix mend ${fault}`, async () => {
    const file = triangle(change);
    assert.notDeepEqual(await validatorErrors(file), []);
    assert.ok(JSON.stringify(trySmelt('doctor', file)).includes('doctor.invalid'));
    assert.deepEqual(await validatorErrors(output('doctor', file, '--fix')), []);
    assert.deepEqual(await validatorErrors(built(file)), []);
  });
}

test('a clip that starts before time 0 keeps its length', () => {
  const glb = readGlb(output('doctor', triangle(FAULTS['keys before time 0']), '--fix'));
  const { min, max } = glb.accessors[glb.animations[0].samplers[0].input];
  assert.deepEqual([min, max], [[0], [2]]);
});

test('--fix-scale undoes a node scale of 0.01 on a prop, and leaves a small toy alone', () => {
  const lengthOf = (scale) => {
    const glb = readGlb(output('convert', triangle((gltf) => (gltf.nodes[0].scale = [scale, scale, scale])), '--fix-scale'));
    return Math.round(1000 * glb.nodes[0].scale[0] * glb.accessors[glb.meshes[0].primitives[0].attributes.POSITION].max[0]);
  };
  assert.deepEqual([lengthOf(0.01), lengthOf(0.0125)], [4000, 50]);
});

function crate() {
  const folder = tempFolder();
  const latin1 = (name, text) => fs.writeFileSync(path.join(folder, name), Buffer.from(text, 'latin1'));
  latin1('crate.obj', 'mtllib crate.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl chêne\nf 1 2 3\n');
  latin1('crate.mtl', 'newmtl chêne\nKd 0.2 0.2 0.2\nmap_Kd hêtre.png\n');
  fs.writeFileSync(path.join(folder, 'hêtre.png'), solidPng([1, 2, 3, 255]));
  return path.join(folder, 'crate.obj');
}

test('--encoding and its sidecar key give old names their letters', () => {
  const file = crate();
  assert.match(JSON.stringify(trySmelt('convert', file, '-o', tempFolder()).messages), /--encoding/);
  const named = readGlb(output('convert', file, '--encoding', 'windows-1252'));
  fs.writeFileSync(`${file}.meta.json`, JSON.stringify({ version: 2, encoding: 'windows-1252' }));
  for (const glb of [named, readGlb(built(file))]) assert.deepEqual([glb.materials[0].name, glb.images.length], ['chêne', 1]);
});

test('--texture gives a material an image, and names the materials if there is no such one', async () => {
  const image = path.join(tempFolder(), 'oak.png');
  fs.writeFileSync(image, solidPng([7, 8, 9, 255]));
  const result = output('convert', crate(), '--texture', `ch%EAne=${image}`);
  const glb = readGlb(result);
  const { baseColorTexture, baseColorFactor } = glb.materials[0].pbrMetallicRoughness;
  assert.deepEqual([glb.pixelOf(baseColorTexture), baseColorFactor, await validatorErrors(result)], [[7, 8, 9, 255], undefined, []]);
  const refused = trySmelt('convert', crate(), '-o', tempFolder(), '--texture', `pine=${image}`);
  assert.deepEqual([refused.status, refused.messages.at(-1).advice], [1, 'Its materials are ch%EAne.']);
});
