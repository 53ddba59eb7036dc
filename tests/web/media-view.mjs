// Runs in the browser: built sounds, fonts and skies, beside their sources.
import * as THREE from 'three';
import { EXRLoader } from 'three/addons/loaders/EXRLoader.js';
import { HDRLoader } from 'three/addons/loaders/HDRLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';

export async function decodeSound(url, rate) {
  const buffer = await new OfflineAudioContext(1, 1, rate).decodeAudioData(await (await fetch(url)).arrayBuffer());
  return { length: buffer.length, channels: buffer.numberOfChannels, samples: [...buffer.getChannelData(0).subarray(0, 200_000)] };
}

export async function drawText(url, text) {
  const family = `font${document.fonts.size}`;
  document.fonts.add(await new FontFace(family, `url("${url}")`).load());
  const context = Object.assign(document.createElement('canvas'), { width: 900, height: 110 }).getContext('2d');
  for (const [size, y] of [[13, 20], [40, 80]]) Object.assign(context, { font: `${size}px ${family}` }).fillText(text, 4, y);
  return context.canvas.toDataURL();
}

let renderer;

/** A row of metal spheres, and then of the background. A KTX2 file is taken as filtered, and any other is left to three.js. */
export async function drawSpheres(url, roughnesses, side = 128) {
  renderer ??= new THREE.WebGLRenderer({ alpha: true, preserveDrawingBuffer: true });
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  renderer.setSize(side, side);
  const ktx2 = new KTX2Loader().setTranscoderPath('/modules/three/examples/jsm/libs/basis/').detectSupport(renderer);
  const sky = await (url.endsWith('.ktx2') ? ktx2 : /exr$/i.test(url) ? new EXRLoader() : new HDRLoader()).loadAsync(url);
  ktx2.dispose();
  Object.assign(sky, sky.isCubeTexture ? { isPMREMTexture: true, mipmaps: sky.image[0].mipmaps } : { mapping: THREE.EquirectangularReflectionMapping });
  const ball = new THREE.Mesh(new THREE.SphereGeometry(1, 64, 32), new THREE.MeshStandardMaterial({ metalness: 1 }));
  const scene = Object.assign(new THREE.Scene(), { environment: sky }).add(ball);
  const camera = new THREE.PerspectiveCamera(30);
  camera.position.set(2, 1, 3.3);
  camera.lookAt(0, 0, 0);
  const pictures = [...roughnesses, undefined].map((roughness) => {
    Object.assign(ball.material, { roughness, visible: roughness !== undefined });
    if (roughness === undefined) scene.background = sky;
    renderer.render(scene, camera);
    return renderer.domElement.toDataURL();
  });
  sky.dispose();
  return pictures;
}

/** The mean of each mip of a cube map, as the GPU decodes it. */
export async function meansOfMips(url) {
  renderer ??= new THREE.WebGLRenderer();
  const ktx2 = new KTX2Loader().setTranscoderPath('/modules/three/examples/jsm/libs/basis/').detectSupport(renderer);
  ktx2.workerConfig = { ...ktx2.workerConfig, astcSupported: false, astcHDRSupported: false, bptcSupported: false };
  const { image: faces } = await ktx2.loadAsync(url);
  ktx2.dispose();
  return faces[0].mipmaps.map((_, level) => [0, 1, 2].map((channel) => {
    const values = faces.flatMap(({ mipmaps }) => [...mipmaps[level].data].filter((half, i) => i % 4 === channel));
    return values.reduce((sum, half) => sum + THREE.DataUtils.fromHalfFloat(half), 0) / values.length;
  }));
}

/** The texels of BC6H blocks as the GPU decodes them, each with four channels. */
export function decodeBc6h(blocks, width, height) {
  const gl = document.createElement('canvas').getContext('webgl2');
  const { COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT_EXT: format } = gl.getExtension('EXT_texture_compression_bptc');
  gl.getExtension('EXT_color_buffer_float');
  const program = gl.createProgram();
  for (const [type, body] of [
    [gl.VERTEX_SHADER, 'void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }'],
    [gl.FRAGMENT_SHADER, 'uniform highp sampler2D map; out highp vec4 color; void main() { color = texelFetch(map, ivec2(gl_FragCoord), 0); }'],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, `#version 300 es\n${body}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  const target = gl.createRenderbuffer();
  gl.bindRenderbuffer(gl.RENDERBUFFER, target);
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA32F, width, height);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, target);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
  gl.compressedTexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, height, format, new Uint8Array(blocks));
  gl.viewport(0, 0, width, height);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  const texels = new Float32Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, texels);
  return [...texels];
}

export async function firstLevelOf(url) {
  const [{ read }, { ZSTDDecoder }] = await Promise.all([import('three/addons/libs/ktx-parse.module.js'), import('three/addons/libs/zstddec.module.js')]);
  const zstd = new ZSTDDecoder();
  await zstd.init();
  const { vkFormat, faceCount, levels: [level] } = read(new Uint8Array(await (await fetch(url)).arrayBuffer()));
  return { vkFormat, faceCount, blocks: [...zstd.decode(level.levelData, level.uncompressedByteLength)] };
}
