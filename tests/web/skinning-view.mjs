// Runs in the page: reads back where three.js's own vertex shader puts each skinned vertex.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const SIDE = 128;
// Each vertex is drawn as a point on a pixel of its own, whose colour is its place.
const material = new THREE.ShaderMaterial({
  vertexShader: `
    #include <common>
    #include <skinning_pars_vertex>
    varying vec3 place;
    void main() {
      #include <skinbase_vertex>
      #include <begin_vertex>
      #include <skinning_vertex>
      place = (modelMatrix * vec4(transformed, 1.0)).xyz;
      gl_Position = vec4((vec2(gl_VertexID % ${SIDE}, gl_VertexID / ${SIDE}) + 0.5) / ${SIDE / 2}.0 - 1.0, 0.0, 1.0);
      gl_PointSize = 1.0;
    }`,
  fragmentShader: 'varying vec3 place; void main() { gl_FragColor = vec4(place, 1.0); }',
});

/** By "mesh primitive", the x, y and z of each vertex. */
export async function skinOnGpu(url, clip, time) {
  const gltf = await new GLTFLoader().loadAsync(url);
  const mixer = new THREE.AnimationMixer(gltf.scene);
  mixer.clipAction(THREE.AnimationClip.findByName(gltf.animations, clip)).play();
  mixer.update(time);
  const renderer = new THREE.WebGLRenderer();
  const target = new THREE.WebGLRenderTarget(SIDE, SIDE, { type: THREE.FloatType });
  renderer.setRenderTarget(target);
  const meshes = gltf.scene.getObjectsByProperty('isSkinnedMesh', true);
  const places = {};
  for (const mesh of meshes) {
    for (const each of meshes) each.visible = each === mesh;
    Object.assign(mesh, { material, isMesh: false, isPoints: true, frustumCulled: false }).geometry.setIndex(null);
    renderer.render(gltf.scene, new THREE.Camera());
    const pixels = new Float32Array(4 * SIDE * SIDE);
    renderer.readRenderTargetPixels(target, 0, 0, SIDE, SIDE, pixels);
    const { meshes: index, primitives } = gltf.parser.associations.get(mesh);
    places[`${index} ${primitives}`] = [...pixels.subarray(0, 4 * mesh.geometry.attributes.position.count)].filter((_, i) => i % 4 < 3);
  }
  return places;
}
