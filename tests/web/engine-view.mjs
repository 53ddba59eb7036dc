// Runs in the page: draws a built model with an engine's own loader, and gives the colour in the middle.
const SIDE = 32;
const newCanvas = () => document.body.appendChild(Object.assign(document.createElement('canvas'), { width: SIDE, height: SIDE }));

function middleOf(canvas) {
  const context = new OffscreenCanvas(SIDE, SIDE).getContext('2d');
  context.drawImage(canvas, 0, 0, SIDE, SIDE);
  return [...context.getImageData(SIDE / 2, SIDE / 2, 1, 1).data.subarray(0, 3)];
}

export async function inBabylon(url) {
  const [{ Engine }, { Scene }, { FreeCamera }, { Vector3 }, { AppendSceneAsync }, { useLocalDecoders }] = await import('/files/babylon.js').then((bundle) => bundle.default);
  useLocalDecoders('/files/decoders/');
  const canvas = newCanvas();
  const scene = new Scene(new Engine(canvas));
  new FreeCamera('camera', new Vector3(0, 0, -4), scene).setTarget(Vector3.Zero());
  await AppendSceneAsync(url, scene);
  await scene.whenReadyAsync();
  scene.render();
  return middleOf(canvas);
}

export async function inPlayCanvas(url) {
  const pc = await import('/tests/node_modules/playcanvas/build/playcanvas.mjs');
  const decoders = new URL('/files/decoders/', location.href);
  pc.basisInitialize({ glueUrl: `${decoders}basis_transcoder.js`, wasmUrl: `${decoders}basis_transcoder.wasm` });
  pc.meshoptInitialize({ url: '/modules/three/examples/jsm/libs/meshopt_decoder.module.js' });
  const canvas = newCanvas();
  const app = new pc.Application(canvas);
  const asset = await new Promise((resolve, reject) => app.assets.loadFromUrl(url, 'container', (error, loaded) => (error ? reject(new Error(error)) : resolve(loaded))));
  const camera = new pc.Entity();
  camera.addComponent('camera', { toneMapping: pc.TONEMAP_NONE });
  camera.setPosition(0, 0, 4);
  for (const entity of [camera, asset.resource.instantiateRenderEntity()]) app.root.addChild(entity);
  app.start();
  return new Promise((resolve) => app.on('frameend', () => app.frame > 2 && resolve(middleOf(canvas))));
}

export async function inThreeVrm(url) {
  const [THREE, { GLTFLoader }, { KTX2Loader }, { MeshoptDecoder }, { VRMLoaderPlugin }] = await Promise.all([
    'three', 'three/addons/loaders/GLTFLoader.js', 'three/addons/loaders/KTX2Loader.js', 'three/addons/libs/meshopt_decoder.module.js',
    '/tests/node_modules/@pixiv/three-vrm/lib/three-vrm.module.js',
  ].map((name) => import(name)));
  const renderer = new THREE.WebGLRenderer({ canvas: newCanvas() });
  const ktx2 = new KTX2Loader().setTranscoderPath('/modules/three/examples/jsm/libs/basis/').detectSupport(renderer);
  const { userData: { vrm } } = await new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).setKTX2Loader(ktx2).register((parser) => new VRMLoaderPlugin(parser)).loadAsync(url);
  vrm.update(0);
  renderer.render(vrm.scene, new THREE.PerspectiveCamera().translateZ(4));
  return [middleOf(renderer.domElement), vrm.humanoid.getRawBoneNode('head').name];
}
