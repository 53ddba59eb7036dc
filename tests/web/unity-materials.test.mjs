import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { readGlb, solidPng } from './glb.mjs';
import { builtInMesh, guidOf, HEADER, material, object, project, reference, shader, STANDARD } from './unity-files.mjs';
import { validatorErrors } from './validator.mjs';
import { filesBelow, needsShared, shared, smelt, tempFolder, trySmelt } from './workspace.mjs';

const URP = shader('933532a4fcc9baf4fa0491de14d08ed7');
const HDRP = shader('6e4ae4064600d784cac1e41a9e6f2e59');
const corpus = path.join(shared, 'corpus/unity');
const near = (actual, expected, label) => assert.ok([actual].flat().every((value, i) => Math.abs(value - [expected].flat()[i]) < 1e-4), `${label}: ${actual} is not ${expected}`);

function convert(file, ...flags) {
  const output = path.join(tempFolder(), 'out.glb');
  const report = trySmelt('convert', file, '-o', output, ...flags);
  assert.equal(report.status, 0, JSON.stringify(report.messages));
  return { ...readGlb(output), report, output, said: report.messages.map((message) => message.text).join('\n') };
}

function onCube(text, pack = project()) {
  pack.add('a.png', solidPng([10, 20, 30, 40]));
  pack.add('b.png', solidPng([50, 60, 70, 80], 8));
  pack.add('c.png', solidPng([90, 100, 110, 120]));
  pack.add('m.mat', text);
  const glb = convert(pack.add('p.prefab', HEADER + object(1, 'p', { mesh: builtInMesh(10202), materials: [reference('m.mat')] })));
  const [made] = glb.materials;
  return { ...glb, ...made, ...made.pbrMetallicRoughness };
}

// A triangle a metre high, with one material, that moves a metre a second for two seconds at 30 frames a second.
const fbx = (name, texture = '') => `; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Properties70: { P: "TimeMode", "enum", "", "",6
} }
Objects: {
 Model: 1, "Model::Body", "Mesh" {}
 Geometry: 2, "Geometry::", "Mesh" { Vertices: *9 { a: 0,0,0,100,0,0,0,100,0 }
  PolygonVertexIndex: *3 { a: 0,1,-3 } }
 Material: 3, "Material::${name}", "" {}
 Texture: 4, "Texture::t", "" { RelativeFilename: "${texture}" }
 AnimationStack: 5, "AnimStack::All", "" {}
 AnimationLayer: 6, "AnimLayer::", "" {}
 AnimationCurveNode: 7, "AnimCurveNode::T", "" {}
 AnimationCurve: 8, "AnimCurve::", "" { KeyTime: *2 { a: 0,92372316000 }
  KeyValueFloat: *2 { a: 0,200 }
  KeyAttrFlags: *1 { a: 4 }
  KeyAttrDataFloat: *4 { a: 0,0,0,0 }
  KeyAttrRefCount: *1 { a: 2 } }
}
Connections: {
${['"OO",1,0', '"OO",2,1', '"OO",3,1', '"OO",6,5', '"OO",7,6', '"OP",7,1, "Lcl Translation"', '"OP",8,7, "d|X"', ...texture && ['"OP",4,3, "DiffuseColor"']].map((line) => ` C: ${line}`).join('\n')}
}
`;
const IMPORTER = 'ModelImporter:\n  fileIDToRecycleName: {4300000: Body}\n';

test('Standard packs occlusion from green, smoothness from alpha and metal from red', () => {
  const textures = { _MetallicGlossMap: 'a.png', _OcclusionMap: 'b.png', _MainTex: 'c.png' };
  const made = onCube(material({ textures, floats: { _GlossMapScale: 0.5, _Metallic: 0, _OcclusionStrength: 0.25 } }));
  assert.deepEqual(made.pixelOf(made.metallicRoughnessTexture), [60, 235, 10, 255]);
  assert.deepEqual([made.occlusionTexture, made.metallicFactor ?? 1], [{ index: made.metallicRoughnessTexture.index, strength: 0.25 }, 1]);
  const fromAlbedo = onCube(material({ textures, keywords: '_X _SMOOTHNESS_TEXTURE_ALBEDO_CHANNEL_A' }));
  assert.deepEqual(fromAlbedo.pixelOf(fromAlbedo.metallicRoughnessTexture), [60, 135, 10, 255]);
});

test('HDRP reads its mask map through the remaps, and none of the stale slots', () => {
  const made = onCube(material({
    shader: HDRP,
    textures: { _MaskMap: 'a.png', _MetallicGlossMap: 'b.png', _MainTex: 'c.png' },
    floats: { _MetallicRemapMax: 0.5, _AORemapMin: 0.2, _SmoothnessRemapMax: 0.5, _DoubleSidedEnable: 1 },
    colors: { _EmissionColor: [1, 1, 1, 1], _EmissiveColor: [0, 0, 0, 1] },
  }));
  assert.deepEqual(made.pixelOf(made.metallicRoughnessTexture), [67, 235, 5, 255]);
  assert.deepEqual([made.baseColorTexture, made.emissiveFactor, made.doubleSided], [undefined, undefined, true]);
});

test('URP keeps its tint, tiling, emission and cutoff', () => {
  const made = onCube(material({
    shader: URP,
    keywords: '_EMISSION',
    tiling: [[2, 3], [0.25, 0.5]],
    textures: { _BaseMap: 'a.png', _MainTex: 'b.png', _BumpMap: 'c.png' },
    floats: { _AlphaClip: 1, _Cutoff: 0.25, _Smoothness: 0.75, _Glossiness: 0, _Mode: 3, _BumpScale: 2 },
    colors: { _BaseColor: [0.5, 1, 0, 1], _Color: [0, 0, 0, 1], _EmissionColor: [4, 1, 0, 1] },
  }));
  assert.deepEqual(made.pixelOf(made.baseColorTexture), [10, 20, 30, 40]);
  near(made.baseColorFactor, [0.21404, 1, 0, 1], 'tint');
  assert.deepEqual(made.baseColorTexture.extensions.KHR_texture_transform, { offset: [0.25, -2.5], scale: [2, 3] });
  assert.deepEqual([made.alphaMode, made.alphaCutoff, made.roughnessFactor, made.normalTexture.scale], ['MASK', 0.25, 0.25, 2]);
  assert.deepEqual([made.emissiveFactor, made.extensions.KHR_materials_emissive_strength.emissiveStrength], [[1, 0.25, 0], 4]);
});

test('an unknown shader is named, and read by the usual names that its source has', () => {
  const custom = shader(guidOf('toon.shader'));
  for (const [textures, packed] of [
    [{ _ORM: 'a.png' }, [10, 20, 30, 40]],
    [{ _MaskMap: 'a.png' }, [20, 215, 10, 255]],
    [{ _Metallic: 'a.png', _Roughness: 'b.png' }, [255, 50, 10, 255]],
    [{ _Smoothness: 'b.png', _OcclusionMap: 'c.png' }, [100, 205, 255, 255]],
  ]) {
    const made = onCube(material({ shader: custom, textures }));
    assert.deepEqual([made.pixelOf(made.metallicRoughnessTexture), made.report.codes[0]], [packed, 'unity.unknown-shader']);
  }
  const pack = project();
  pack.add('toon.shader', 'Properties { _BC("Colour", 2D) = "white" {} }');
  const made = onCube(material({ shader: custom, textures: { _MainTex: 'a.png', _BC: 'b.png' } }), pack);
  assert.deepEqual(made.pixelOf(made.baseColorTexture), [50, 60, 70, 80]);
});

test("an unknown shader's first pass gives alpha and culling", () => {
  for (const [source, alphaMode, doubleSided] of [
    ['Pass { Blend SrcAlpha OneMinusSrcAlpha\n Cull off\n CGPROGRAM', 'BLEND', true],
    ['Tags { "Queue"="AlphaTest" } // Cull Off\n CGPROGRAM', 'MASK', undefined],
    ['CGPROGRAM\n #pragma surface surf Lambert alpha:fade\n', 'BLEND', undefined],
    ['Pass { CGPROGRAM ENDCG } Pass { Cull Off Blend SrcAlpha OneMinusSrcAlpha }', undefined, undefined],
  ]) {
    const pack = project();
    pack.add('own.shader', `Properties { _MainTex("", 2D) = "" {} }\n${source}`);
    const made = onCube(material({ shader: shader(guidOf('own.shader')), textures: { _MainTex: 'a.png' }, floats: { _Mode: 0 } }), pack);
    assert.deepEqual([made.alphaMode, made.doubleSided], [alphaMode, doubleSided], source);
  }
});

test('an additive particle shader makes dark texels transparent, and doubles its tint', () => {
  const pack = project();
  pack.add('glow.png', solidPng([51, 17, 0, 255]));
  const made = onCube(material({ shader: STANDARD.replace('46', '200'), textures: { _MainTex: 'glow.png' }, colors: { _TintColor: [0.5, 0.25, 0, 0.5] } }), pack);
  assert.deepEqual([made.pixelOf(made.baseColorTexture), made.alphaMode, 'KHR_materials_unlit' in made.extensions], [[255, 85, 0, 51], 'BLEND', true]);
  near(made.baseColorFactor, [1, 0.21404, 0, 1], 'tint');
  assert.match(made.said, /additive blending/);
});

test('additive, multiplying and premultiplied modes become the nearest plain blending', () => {
  const particles = (mode) => ({ shader: STANDARD.replace('46', '211'), floats: { _Mode: mode } });
  const urp = (mode, keywords) => ({ shader: URP, floats: { _Surface: 1, _Blend: mode }, keywords });
  const [added, multiplied] = [[255, 128, 128, 82], [64, 0, 0, 163]];
  for (const [settings, expected] of [
    [particles(4), added], [particles(6), multiplied], [urp(2), added], [urp(3), multiplied],
    [urp(1), [128, 64, 64, 204]], [urp(1, '_ALPHAPREMULTIPLY_ON'), [102, 51, 51, 204]],
  ]) {
    const pack = project();
    pack.add('smoke.png', solidPng([102, 51, 51, 204]));
    const made = onCube(material({ ...settings, textures: { _MainTex: 'smoke.png', _BaseMap: 'smoke.png' } }), pack);
    const pixel = made.pixelOf(made.baseColorTexture);
    assert.ok(pixel.every((value, i) => Math.abs(value - expected[i]) <= 1), `${JSON.stringify(settings)}: ${pixel}`);
    assert.equal(made.alphaMode, 'BLEND');
  }
});

test("--no-unity-scale takes the materials without the .meta's scale", () => {
  const pack = project();
  pack.add('Materials/skin.mat', material({ floats: { _Glossiness: 0.75 } }));
  const file = pack.add('crate.obj', 'v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl skin\nf 1 2 3\n', 'ModelImporter:\n  meshes:\n    globalScale: 5\n');
  const facts = (glb) => [glb.accessors[glb.meshes[0].primitives[0].attributes.POSITION].max[0], glb.materials[0].pbrMetallicRoughness.roughnessFactor];
  assert.deepEqual([facts(convert(file)), facts(convert(file, '--no-unity-scale'))], [[5, 0.25], [1, 0.25]]);
});

test("Unity's own textures are left out, not missing", () => {
  const text = material({ textures: { _MainTex: 'a.png' } }).replace(guidOf('a.png'), '0000000000000000f000000000000000');
  assert.deepEqual(onCube(text).report.codes, ['unity.left-out', 'unity.materials']);
});

test('a variant takes from its parent what it does not change', () => {
  const pack = project();
  pack.add('parent.mat', material({ floats: { _Metallic: 0.5, _Glossiness: 0 } }));
  const made = onCube(material({ parent: 'parent.mat', floats: { _Glossiness: 0.75 } }), pack);
  near([made.metallicFactor, made.roughnessFactor], [0.21404, 0.25], 'a slider in gamma, and one that is linear');
});

test('a remap wins over a prefab, that over a name, that over part of one, and that over a texture', () => {
  const pack = project();
  const took = (importer = IMPORTER, ...flags) => convert(pack.add('Models/body.fbx', fbx('MI_Tshirt', 'D:\\art\\TX_Body.tga'), importer), ...flags).said;
  pack.add('Far/Away/TX_Body.png', solidPng([1, 2, 3, 255]));
  pack.add('Materials/M_Other.mat', material({}));
  assert.match(took(), /"MI_Tshirt" stays the model's own/);
  pack.add('Materials/M_Body.mat', material({ textures: { _MainTex: 'Far/Away/TX_Body.png' } }));
  assert.equal(took(), '"MI_Tshirt" took ../Materials/M_Body.mat (the same base texture, TX_Body)');
  pack.add('Materials/M_Shirt.mat', material({}));
  assert.match(took(), /M_Shirt.mat \(one name holds the other/);
  pack.add('Materials/MAT_TShirt.mat', material({}));
  assert.match(took(), /MAT_TShirt.mat \(the same name/);
  pack.add('Elsewhere/Tshirt.mat', material({}));
  assert.match(took(IMPORTER, '--unity-mats', path.join(pack.root, 'Assets/Elsewhere')), /Elsewhere\/Tshirt.mat/);
  pack.add('Prefabs/any.prefab', HEADER + object(1, 'p', { mesh: reference('Models/body.fbx', 4300000), materials: [reference('Materials/M_Other.mat')] }));
  assert.match(took(), /M_Other.mat \(linked by ..\/Prefabs\/any.prefab/);
  const remap = `${IMPORTER}  externalObjects:\n  - first: {type: "UnityEngine:Material", name: MI_Tshirt}\n    second: ${reference('Materials/M_Shirt.mat')}\n`;
  assert.match(took(remap), /M_Shirt.mat \(the .meta's remap/);
  assert.doesNotMatch(took(remap, '--no-unity'), /\.mat/);
});

test("the .meta's scale and clip ranges are honoured", () => {
  const importer = `ModelImporter:\n  meshes: {globalScale: 3, useFileScale: 1}
  animations:\n    clipAnimations:\n    - {name: Late, takeName: All, firstFrame: 45, lastFrame: 60}\n`;
  const file = project().add('body.fbx', fbx('skin'), importer);
  const { report, animations, accessors } = convert(file);
  assert.deepEqual([report.outputs[0].size, report.outputs[0].clips], [[3, 3, 0], ['Late']]);
  assert.deepEqual(accessors[animations[0].samplers[0].input].max, [0.5]);
  assert.deepEqual(convert(file, '--no-unity').report.outputs[0].size, [1, 1, 0]);
});

test('a build follows its .mat files, and a texture that arrives later', () => {
  const pack = project();
  pack.add('Models/body.fbx', fbx('skin'), IMPORTER);
  pack.add('Models/rock.fbx', fbx('stone'), IMPORTER);
  pack.add('Materials/stone.mat', material({}));
  const baked = () => smelt('build', pack.root).baked?.map((row) => row.path).filter((name) => name.endsWith('.fbx'));
  const skin = () => readGlb(path.join(pack.root, 'dist/Assets/Models/body.fbx.processed.glb')).materials[0].pbrMetallicRoughness;
  pack.add('Materials/skin.mat', material({}));
  baked();
  pack.add('Materials/skin.mat', material({ floats: { _Metallic: 0, _Glossiness: 0.5 }, textures: { _MainTex: 'Textures/t.png' } }));
  assert.deepEqual([baked().length, skin().roughnessFactor, skin().baseColorTexture], [1, 0.5, undefined]);
  pack.add('Textures/t.png', solidPng([9, 9, 9, 255]));
  baked();
  assert.ok(skin().baseColorTexture);
});

test('every real .mat gives the factors, alpha mode and textures that it holds', needsShared, () => {
  const expected = JSON.parse(fs.readFileSync(path.join(corpus, 'expected.json')));
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  for (const [name, { textures, floats, colors, keywords, shader: used }] of Object.entries(expected).filter(([key, facts]) => key.endsWith('.mat') && !facts.binary)) {
    const pack = project();
    const guids = [...new Set(Object.values(textures).map((texture) => texture.guid))];
    guids.forEach((guid, i) => fs.writeFileSync(`${pack.add(`${guid}.png`, solidPng([i, 0, 0, 9]))}.meta`, `guid: ${guid}\n`));
    const made = onCube(fs.readFileSync(path.join(corpus, name)), pack);
    assert.ok(!made.report.codes.includes('unity.unknown-shader'), name);
    near((made.baseColorFactor ?? [1, 1, 1]).slice(0, 3), (colors._BaseColor ?? colors._Color).slice(0, 3).map(linear), name);
    assert.equal(made.alphaMode, /Cutout/.test(name) ? 'MASK' : /Transparent/.test(name) ? 'BLEND' : undefined, name);
    assert.equal(made.doubleSided ?? false, /DoubleSided/.test(name), name);
    assert.equal(made.baseColorTexture && guids[made.pixelOf(made.baseColorTexture)[0]], textures._MainTex?.guid, name);
    assert.equal(Boolean(made.emissiveTexture), /Emissive/.test(name), name);
    assert.equal(Boolean(made.normalTexture), keywords.includes('_NORMALMAP'), name);
    assert.equal(Boolean(made.metallicRoughnessTexture), '_MetallicGlossMap' in textures, name);
    if (!made.metallicRoughnessTexture && !used.guid.startsWith('8d2b')) {
      near([made.metallicFactor ?? 1, made.roughnessFactor ?? 1], [floats._Metallic, 1 - (floats._Smoothness ?? floats._Glossiness)], name);
    }
  }
});

test('two commands turn Castle Kit into 60 valid models with their materials', needsShared, async () => {
  const folder = tempFolder();
  smelt('unpack', path.join(corpus, 'packages/Castle Kit.unitypackage'), '-o', folder);
  const models = filesBelow(folder).filter((file) => file.endsWith('.fbx')).map((file) => path.join(folder, file));
  const { outputs, messages } = smelt('convert', ...models, '-o', tempFolder());
  assert.equal(outputs.length, 60);
  assert.equal(messages.filter(({ code, text }) => code === 'unity.materials' && !text.includes('own')).length, 60);
  for (const { output } of outputs) assert.deepEqual(await validatorErrors(output), [], output);
  assert.match(messages.find(({ file }) => file.endsWith('king.fbx')).text, /Materials\/king.mat/);
});

test('the kitchen and the clock come out textured, and binary materials are named', needsShared, async () => {
  for (const [file, count] of [['kitchen/Kitchen/80x80x60_Counter_Door.prefab', 3], ['kitchen/Kitchen/Meshes/KitchenFurniture.fbx', 3], ['clock/PF_Clock.prefab', 1], ['clock/SM_Clock.fbx', 1]]) {
    const { materials, output } = convert(path.join(corpus, file));
    assert.equal(materials.filter((made) => made.pbrMetallicRoughness?.baseColorTexture && made.normalTexture).length, count, file);
    assert.deepEqual(await validatorErrors(output), [], file);
  }
  const folder = tempFolder();
  smelt('unpack', path.join(corpus, 'packages/blockyCharacters.unitypackage'), '-o', folder);
  assert.match(convert(path.join(folder, 'Assets/Character Model/Model/basicCharacter.fbx')).said, /\.mat: is binary-serialised, by Unity 5\.3\.4f1/);
});
