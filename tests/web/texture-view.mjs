// Runs in the page: reads back what three.js's KTX2Loader puts on the GPU.
import * as THREE from 'three';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';

const renderer = new THREE.WebGLRenderer();
const loaders = new Map();

/** A loader that believes the GPU has only one family of formats, or with 'rgba' none. */
function loaderFor(family) {
  if (!loaders.has(family)) {
    const loader = new KTX2Loader().setTranscoderPath('/modules/three/examples/jsm/libs/basis/').setWorkerLimit(1).detectSupport(renderer);
    for (const key of Object.keys(loader.workerConfig)) loader.workerConfig[key] = key === `${family}Supported`;
    loaders.set(family, loader);
  }
  return loaders.get(family);
}

const material = new THREE.RawShaderMaterial({
  glslVersion: THREE.GLSL3,
  uniforms: { map: { value: null }, level: { value: 0 } },
  vertexShader: 'in vec3 position; void main() { gl_Position = vec4(position, 1.0); }',
  fragmentShader: `precision highp float; uniform sampler2D map; uniform int level; out vec4 colour;
    void main() { colour = texelFetch(map, ivec2(gl_FragCoord.xy), level); }`,
});
const quad = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material);
quad.frustumCulled = false;

/** The RGBA bytes of every mip level, and the colour space that the loader found. */
export async function readLevels(url, family) {
  const texture = await loaderFor(family).loadAsync(url);
  material.uniforms.map.value = texture;
  const levels = texture.mipmaps.map(({ width, height }, level) => {
    // An sRGB target undoes the sampler's conversion to linear light.
    const target = new THREE.WebGLRenderTarget(width, height, { colorSpace: texture.colorSpace });
    material.uniforms.level.value = level;
    material.uniformsNeedUpdate = true;
    renderer.setRenderTarget(target);
    renderer.render(quad, new THREE.Camera());
    const bytes = new Uint8Array(4 * width * height);
    renderer.readRenderTargetPixels(target, 0, 0, width, height, bytes);
    target.dispose();
    return [...bytes];
  });
  texture.dispose();
  return { levels, colorSpace: texture.colorSpace, compressed: texture.format !== THREE.RGBAFormat };
}
