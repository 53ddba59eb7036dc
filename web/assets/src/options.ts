// Written by smelt_manuals from the declared flags.

export interface CommonOptions {
  /** Threads to use [one per core] */
  jobs?: number;
}

/** Write a smelt.json to start from */
export interface InitOptions extends CommonOptions {
  /** The project's folder, which is made if it is missing [.] */
  dir?: string;
}

/** Bake a folder of art into a game's assets, redoing only what has changed */
export interface BuildOptions extends CommonOptions {
  /** The project: a folder of art, with or without a smelt.json [.] */
  dir?: string;
  /** Where the assets go [DIR/dist] */
  output?: string;
  /** web, mobile, small, desktop, plain, or one of smelt.json's [web] */
  profile?: string;
  /** Ship only what these paths, globs or GUIDs reach */
  entry?: string | string[];
  /** Stay, and build again after each save */
  watch?: boolean;
  /** Write nothing beside the sources */
  frozen?: boolean;
  /** Where the cache is [DIR/.smelt] */
  cache?: string;
  /** The memory for all bakes at once [half of the machine's] */
  memory?: number;
  /** Say why each asset was baked */
  explain?: boolean;
  /** Bake everything again, and compare with the cache */
  verify?: boolean;
  /** Write a page of what ships, largest first */
  report?: string;
  /** Only bake share I of N, from 1, into the shared cache */
  shard?: string;
  /** Bake N shards on a Slurm cluster, then assemble */
  slurm?: number;
  /** Further options for sbatch, in one word */
  sbatch?: string;
  /** The team's cache: a folder, an http(s):// URL, s3://bucket/prefix, or none */
  remoteCache?: string;
  /** Whether to upload to it, as is the default (read-write, read-only) */
  remoteCacheMode?: 'read-write' | 'read-only';
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
}

/** Serve a project's baked assets and the inspector, and rebake what each save affects */
export interface ServeOptions extends CommonOptions {
  /** The project: a folder of art, with or without a smelt.json [.] */
  dir?: string;
  /** 0 takes a free one [7635] */
  port?: number;
  /** Any but a loopback address needs a token [127.0.0.1] */
  host?: string;
  /** The secret that every request must bring [$SMELT_TOKEN] */
  token?: string;
  /** Other sites whose pages may use the server */
  allowOrigin?: string | string[];
  /** web, mobile, small, desktop, plain, or one of smelt.json's [web] */
  profile?: string;
  /** Also serve the Unity scenes and prefabs that these reach */
  entry?: string | string[];
  /** Where the cache is [DIR/.smelt] */
  cache?: string;
  /** The memory for all bakes at once [half of the machine's] */
  memory?: number;
  /** The team's cache: a folder, an http(s):// URL, s3://bucket/prefix, or none */
  remoteCache?: string;
  /** Whether to upload to it, as is the default (read-write, read-only) */
  remoteCacheMode?: 'read-write' | 'read-only';
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
}

/** Let a coding assistant see and set up a project's assets, by the Model Context Protocol */
export interface McpOptions extends CommonOptions {
  /** The project: a folder of art, with or without a smelt.json [.] */
  dir?: string;
  /** web, mobile, small, desktop, plain, or one of smelt.json's [web] */
  profile?: string;
  /** Where the cache is [DIR/.smelt] */
  cache?: string;
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
}

/** Bring a model into a project as editable textures, materials, meshes and a node tree */
export interface ImportOptions extends CommonOptions {
  /** A model, inside the project or outside it */
  file: string;
  /** The project [the nearest smelt.json, else this folder] */
  project?: string;
  /** Where a model from outside goes [models/<name>.glb] */
  output?: string;
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
}

/** Show, check or trim a project's cache */
export interface CacheOptions extends CommonOptions {
  /** Count it, check its hashes, or remove what the last builds did not use (stats, verify, gc) */
  action: 'stats' | 'verify' | 'gc';
  /** The project [.] */
  dir?: string;
  /** Where the cache is [DIR/.smelt] */
  cache?: string;
}

/** Convert FBX, OBJ, BVH or glTF to GLB; add clips; cut out props */
export interface ConvertOptions extends CommonOptions {
  /** glTF, GLB, VRM, FBX, OBJ, PMX, BVH, .prefab or .uasset */
  input: string | string[];
  /** A .glb, .gltf or .vrm, or a folder [beside the input] */
  output?: string;
  /** Bake FBX clips at this rate [the file's, 30 at least] */
  fps?: number;
  /** Give a material this image as its base colour */
  texture?: string | string[];
  /** Add these files' clips, bound by bone name */
  clips?: string | string[];
  /** Name the added clips, in order */
  clipNames?: string | string[];
  /** Leave out the input's own clips */
  dropModelClips?: boolean;
  /** Bind a clip's bone to a bone of another name */
  rename?: string | string[];
  /** Move these files' skinned meshes onto the input's skeleton */
  mergeSkins?: string | string[];
  /** Export these nodes as a submodel, for `smelt merge` */
  submodel?: string | string[];
  /** Give every node a unique id */
  resolveIds?: boolean;
  /** Print the nodes, and write nothing */
  listNodes?: string | boolean;
  /** Keep only these nodes, and stand them at the origin */
  keep?: string | string[];
  /** Write each top node, or each of --keep, as its own GLB */
  split?: string | boolean;
  /** If false: Leave what is kept or split where the file has it */
  ground?: boolean;
  /** Compress vertices, clips and textures as a build does, into one file */
  optimize?: boolean;
  /** The code page of FBX, OBJ and BVH names that are not UTF-8, such as shift_jis */
  encoding?: string;
  /** If false: Do not quantise the vertices and compress them with meshopt */
  meshopt?: boolean;
  /** Write KHR_meshopt_compression, which is smaller and needs a recent loader */
  meshoptKhr?: boolean;
  /** Scale the error that compression may cause in vertices and clips [1.0] */
  tolerance?: number;
  /** Leave out the UVs of meshes whose material has no texture */
  dropUnusedUvs?: boolean;
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
  /** Fix meshes, skins, names and image formats, and remove what is unused */
  fix?: boolean;
  /** The most joints in a skin [256] */
  target?: number;
  /** Guess the unit of a model of unlikely size, and bake it */
  fixScale?: boolean;
  /** Bake this factor */
  scale?: number;
  /** Scale it so that its longest side has this many metres */
  scaleTo?: number;
  /** Stop self-lit materials from glowing */
  fixEmissive?: boolean;
  /** Set metallic to 0 where there is no metal map */
  fixMetallic?: boolean;
  /** Hold specular colours to 1 */
  fixSpecular?: boolean;
  /** Give each material the alpha mode that its alpha calls for */
  fixAlpha?: boolean;
  /** Make every material unlit */
  unlit?: boolean;
  /** Add _LOD1, _LOD2, ... nodes with these shares of the triangles */
  lod?: number | number[];
  /** Give the last of those no finger, toe, twist, roll or end joints */
  lodBones?: boolean;
  /** Unwrap lightmap UVs into TEXCOORD_1 */
  lightmapUv?: boolean;
  /** The lightmap's side, in texels [1024] */
  lightmapSize?: number;
  /** Texels between charts [4] */
  lightmapPadding?: number;
  /** Ways of cutting charts to try [1] */
  lightmapIterations?: number;
  /** Encode textures as KTX2 in ETC1S, the smallest */
  ktx2?: boolean;
  /** The same, but normal maps in UASTC */
  ktx2Hq?: boolean;
  /** Encode textures as KTX2 in UASTC, the best */
  ktx2Uastc?: boolean;
  /** The longest side of a texture [2048 for KTX2] */
  maxSize?: number;
  /** If false: Do not read the .mat and .meta files of a Unity pack */
  unity?: boolean;
  /** Where the .mat files are [near the model] */
  unityMats?: string;
  /** The table of GUIDs [the unity-index.txt above the model] */
  unityIndex?: string;
  /** If false: Do not scale a model as its .meta says; without this it still takes the pack's materials */
  unityScale?: boolean;
  /** Unreal: the Skeleton or SkeletalMesh for clips [the one they name] */
  skeleton?: string;
  /** Unreal: the pack's Content folder [found from the file] */
  contentRoot?: string;
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
  /** Unreal: the LOD to read [0] */
  lodLevel?: number;
  /** If false: Unreal: leave the materials grey */
  textures?: boolean;
  /** If false: Unreal: leave normal maps green-down */
  normalFlip?: boolean;
}

/** Show what a model holds, and draw its clips without a GPU */
export interface ProbeOptions extends CommonOptions {
  /** A model in any format that smelt reads, or an image, a sound or a font */
  input: string;
  /** Draw a row of frames for each clip */
  filmstrip?: string | boolean;
  /** Draw one picture of the model */
  thumbnail?: string | boolean;
  /** Where that picture goes [beside the input] */
  output?: string;
  /** Draw only this clip, by name or index */
  clip?: string;
  /** Frames in each row [6] */
  frames?: number;
  /** Where the camera stands; for a thumbnail, threequarter (side, front, top, threequarter, lowfront) [side] */
  view?: 'side' | 'front' | 'top' | 'threequarter' | 'lowfront';
  /** The size of a frame [256; a thumbnail, 512] */
  cell?: number;
  /** Draw the skeleton over the mesh */
  bones?: boolean;
  /** Start each row with the bind pose */
  bind?: boolean;
  /** Start each row with frames of other files: FILE or 'FILE|CLIP|SECONDS' */
  reference?: string | string[];
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
  /** Unreal: the Skeleton or SkeletalMesh for clips [the one they name] */
  skeleton?: string;
  /** Unreal: the pack's Content folder [found from the file] */
  contentRoot?: string;
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
  /** Unreal: the LOD to read [0] */
  lodLevel?: number;
  /** If false: Unreal: leave the materials grey */
  textures?: boolean;
  /** If false: Unreal: leave normal maps green-down */
  normalFlip?: boolean;
}

/** Find what is wrong with models, and fix it */
export interface DoctorOptions extends CommonOptions {
  /** Models in any format that smelt reads, folders or globs */
  files: string | string[];
  /** A file or a folder for what is fixed [<name>.fixed.glb] */
  output?: string;
  /** Write out every image, and list them */
  dump?: string | boolean;
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
  /** Fix meshes, skins, names and image formats, and remove what is unused */
  fix?: boolean;
  /** The most joints in a skin [256] */
  target?: number;
  /** Guess the unit of a model of unlikely size, and bake it */
  fixScale?: boolean;
  /** Bake this factor */
  scale?: number;
  /** Scale it so that its longest side has this many metres */
  scaleTo?: number;
  /** Stop self-lit materials from glowing */
  fixEmissive?: boolean;
  /** Set metallic to 0 where there is no metal map */
  fixMetallic?: boolean;
  /** Hold specular colours to 1 */
  fixSpecular?: boolean;
  /** Give each material the alpha mode that its alpha calls for */
  fixAlpha?: boolean;
  /** Make every material unlit */
  unlit?: boolean;
  /** Add _LOD1, _LOD2, ... nodes with these shares of the triangles */
  lod?: number | number[];
  /** Give the last of those no finger, toe, twist, roll or end joints */
  lodBones?: boolean;
  /** Unwrap lightmap UVs into TEXCOORD_1 */
  lightmapUv?: boolean;
  /** The lightmap's side, in texels [1024] */
  lightmapSize?: number;
  /** Texels between charts [4] */
  lightmapPadding?: number;
  /** Ways of cutting charts to try [1] */
  lightmapIterations?: number;
  /** Encode textures as KTX2 in ETC1S, the smallest */
  ktx2?: boolean;
  /** The same, but normal maps in UASTC */
  ktx2Hq?: boolean;
  /** Encode textures as KTX2 in UASTC, the best */
  ktx2Uastc?: boolean;
  /** The longest side of a texture [2048 for KTX2] */
  maxSize?: number;
  /** Block above this many triangles [warn above 500000] */
  maxTriangles?: number;
  /** Block above this many draw calls [warn above 200] */
  maxDrawCalls?: number;
  /** Block above this much GPU memory [warn above 256] */
  maxGpuMb?: number;
}

/** Encode an image as KTX2, DDS, WebP or PNG, or decode a KTX2 or DDS file */
export interface TextureOptions extends CommonOptions {
  /** An image or a KTX2 file; with --pack, up to three maps */
  input: string | string[];
  /** A .ktx2, .dds, .webp or .png file */
  output?: string;
  /** Pack occlusion, roughness and metalness maps into one */
  pack?: boolean;
  /** Make the inputs the layers of one KTX2 texture array */
  array?: boolean;
  /** Write a PNG of source, result and error side by side */
  compare?: string;
  /** The level to read of a KTX2 input [0] */
  mip?: number;
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
  /** Where the texture is drawn, which sets the other defaults (3d, 2d, ui) [3d] */
  type?: '3d' | '2d' | 'ui';
  /** What to encode; in a build, auto picks by content, and copy ships the file as it is (ktx2-uastc, ktx2-etc1s, ktx2-astc, ktx2-bc, dds, webp, png, auto, copy) [auto] */
  format?: 'ktx2-uastc' | 'ktx2-etc1s' | 'ktx2-astc' | 'ktx2-bc' | 'dds' | 'webp' | 'png' | 'auto' | 'copy';
  /** Scale down to this many pixels on the longer side [2048] */
  maxSize?: number;
  /** If false: Do not bake mip levels into KTX2 */
  mipmaps?: boolean;
  /** How the sampler wraps across, which mips follow (repeat, clamp, mirror) [repeat] */
  wrapS?: 'repeat' | 'clamp' | 'mirror';
  /** How the sampler wraps down (repeat, clamp, mirror) [repeat] */
  wrapT?: 'repeat' | 'clamp' | 'mirror';
  /** sRGB for colour, linear for data; auto follows the role (auto, srgb, linear) [auto] */
  colorspace?: 'auto' | 'srgb' | 'linear';
  /** Turn the image upside down */
  flipY?: boolean;
  /** Invert green, between OpenGL and DirectX normal maps */
  flipGreen?: boolean;
  /** How to resample; nearest suits pixel art and palettes (lanczos, nearest) [lanczos] */
  filter?: 'lanczos' | 'nearest';
  /** How KTX2 sides become multiples of 4; sliced sheets are always padded (resample, pad) [resample] */
  snap?: 'resample' | 'pad';
  /** If false: Do not convert colour from an embedded ICC profile to sRGB */
  iccProfile?: boolean;
  /** What the pixels mean; auto goes by the material slot, else the file name (auto, none, color, opaque, cutout, normal, data) [auto] */
  role?: 'auto' | 'none' | 'color' | 'opaque' | 'cutout' | 'normal' | 'data';
  /** The alpha test of a cutout [0.5] */
  alphaCutoff?: number;
  /** Beside a KTX2 file, also write a WebP that browsers can show */
  webpSibling?: boolean;
  /** Multiply colour by alpha in KTX2, so that a PixiJS sprite stays compressed on the GPU */
  premultiplyAlpha?: boolean;
  /** Keep only the red channel of data in blocks, as for a lone occlusion map */
  redOnly?: boolean;
  /** Which BC format; auto is 7 for colour, 5 for normals and 4 for one channel (auto, 1, 4, 5, 7) [auto] */
  bc?: 'auto' | '1' | '4' | '5' | '7';
  /** The pixels in each 16 bytes of native ASTC (4x4, 5x4, 5x5, 6x5, 6x6, 8x5, 8x6, 8x8) [4x4] */
  astcBlock?: '4x4' | '5x4' | '5x5' | '6x5' | '6x6' | '8x5' | '8x6' | '8x8';
  /** Keep every pixel in WebP, whatever webpQuality says */
  webpLossless?: boolean;
  /** WebP quality [80] */
  webpQuality?: number;
  /** UASTC, BC and ASTC effort, from fastest to best [2] */
  uastcLevel?: number;
  /** UASTC and BC quality to trade for a smaller download; 0 is off (auto) [auto] */
  rdo?: number | 'auto';
  /** The loss that auto allows, as a multiple of what can just be seen [1.0] */
  maxLoss?: number;
  /** zstd level for UASTC, BC and ASTC in KTX2; 0 is off [9] */
  zstd?: number;
  /** ETC1S quality [128] */
  quality?: number;
  /** Pick the settings of the smallest file with this PSNR */
  minPsnr?: number;
  /** Pick the settings of the best file of at most this size */
  maxBytes?: number;
}

/** Make a sky's cube map and its prefiltered lighting, and find its sun */
export interface SkyOptions extends CommonOptions {
  /** A panorama, a cross, or one of six faces, as HDR, EXR or any image */
  input: string;
  /** Where the files go [beside the input] */
  output?: string;
  /** Of the sky's file, without .ktx2 [the input's] */
  name?: string;
  /** Of the lighting's file [NAME_ibl] */
  iblName?: string;
  /** Write only the lighting */
  iblOnly?: boolean;
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
  /** How the image covers the sky (auto, panorama, cross, faces) [auto] */
  layout?: 'auto' | 'panorama' | 'cross' | 'faces';
  /** UASTC HDR for any GPU, or BC6H for desktops (uastc, bc6h) [uastc] */
  format?: 'uastc' | 'bc6h';
  /** The most texels across a face of the sky [512] */
  size?: number;
  /** The most texels across a face of the lighting [256] */
  iblSize?: number;
}

/** Simplify a model to a level of detail, with its textures as they came */
export interface LodOptions extends CommonOptions {
  /** A model in any format that smelt reads */
  input: string;
  /** A .glb or .gltf */
  output?: string;
  /** The share of triangles to keep; a list for a chain [the levels that a build makes] */
  ratio?: number | number[];
  /** A PNG of the levels side by side */
  sheet?: string;
  /** The most deviation, as a share of a mesh's radius [0.5] */
  error?: number;
  /** Put all levels in one file, as MSFT_lod */
  msftLod?: boolean;
  /** If false: Do not quantise the vertices and compress them with meshopt */
  meshopt?: boolean;
  /** Write KHR_meshopt_compression, which is smaller and needs a recent loader */
  meshoptKhr?: boolean;
  /** Scale the error that compression may cause in vertices and clips [0.25] */
  tolerance?: number;
  /** Leave out the UVs of meshes whose material has no texture */
  dropUnusedUvs?: boolean;
}

/** Name a humanoid's bones from the shape of its skeleton */
export interface AvatarOptions extends CommonOptions {
  /** A rigged humanoid, in any format */
  model: string;
  /** Write the .avatar.json; one that is there keeps its transfer block */
  output?: string;
  /** Compare with Unity's map in this .meta, and take that */
  meta?: string;
  /** Draw the labelled skeleton */
  picture?: string;
  /** Unreal: the Skeleton or SkeletalMesh for clips [the one they name] */
  skeleton?: string;
  /** Unreal: the pack's Content folder [found from the file] */
  contentRoot?: string;
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
}

/** Play the clips of one skeleton on another */
export interface RetargetOptions extends CommonOptions {
  /** The model that gets the clips */
  target: string;
  /** The result [<target>.retargeted.glb] */
  output?: string;
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
  /** The donors: models with clips, in any format */
  from?: string | string[];
  /** More clips for the donor's rig, such as Unity .anim files */
  anim?: string | string[];
  /** The model on which donors that are only a skeleton were animated */
  donorRig?: string;
  /** A .map.json, or auto to pair bones by their names and shape [auto] */
  map?: string;
  /** The target's .avatar.json or Unity .meta */
  avatar?: string;
  /** The donor's .avatar.json or Unity .meta */
  donorAvatar?: string;
  /** The donors' clips to take [all] */
  clips?: string | string[];
  /** Names for the new clips, in order */
  clipNames?: string | string[];
  /** Put before each new clip's name */
  prefix?: string;
  /** Keep the target's own clips */
  keepClips?: boolean;
  /** The donor's neutral pose; of a clip, its mean [auto] */
  donorRef?: string;
  /** Whether limbs are posed like the donor's first (none, bone-direction) [bone-direction] */
  align?: 'none' | 'bone-direction';
  /** What reaches for goals; hands includes legs [legs] (none, legs, hands) */
  ik?: 'none' | 'legs' | 'hands';
  /** If false: Do not hold each standing foot as still as the donor's */
  plant?: boolean;
  /** Whose step width to keep (target, donor) [target] */
  footStance?: 'target' | 'donor';
  /** Which bone takes the travel [auto] (auto, hips, root, none) */
  rootMotion?: 'auto' | 'hips' | 'root' | 'none';
  /** Travel for each unit of the donor's [the ratio of the legs] */
  rootScale?: number;
  /** Extra height while the donor's trunk is on the floor [0.0] */
  bodyClearance?: number;
  /** How far from the donor's an arm may swing to clear the trunk [9.0] */
  armSwing?: number;
  /** The clips whose ground is a staircase [stair] */
  stairs?: string;
  /** The clips whose ground has two levels [platform] */
  platforms?: string;
  /** The heading at which each clip must end; positive is left */
  headingEnd?: number;
  /** Frames sampled each second [30.0] */
  fps?: number;
  /** How far key reduction may move a joint; 0 keeps every key [0.0001] */
  epsilon?: number;
  /** How far it may turn one; 0 keeps every key [0.2] */
  epsilonDeg?: number;
  /** The share of a limb's twist that its helpers spread [0.5] */
  twist?: string | number;
  /** Write the map to edit, and stop [<target>-from-<donor>.map.json] */
  autoMap?: string | boolean;
  /** List the bones of each rig, and stop */
  skeletons?: boolean;
  /** Draw each clip, the donor above the target */
  filmstrip?: string;
  /** Frames in each row of the filmstrip [8] */
  frames?: number;
  /** Unreal: the Skeleton or SkeletalMesh for clips [the one they name] */
  skeleton?: string;
  /** Unreal: the pack's Content folder [found from the file] */
  contentRoot?: string;
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
}

/** Trim, split, loop, rename or drop clips, or write one as .vrma */
export interface ClipsOptions extends CommonOptions {
  /** A model with clips, in any format */
  model: string;
  /** A model, or a .vrma of one clip [<model>.clips.glb] */
  output?: string;
  /** The clips to write, after the edits [all] */
  clips?: string | string[];
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
  /** Unreal: the Skeleton or SkeletalMesh for clips [the one they name] */
  skeleton?: string;
  /** Unreal: the pack's Content folder [found from the file] */
  contentRoot?: string;
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
  /** Replace a clip by ranges of its frames, separated by commas */
  split?: string | string[];
  /** Keep only these frames of a clip */
  trim?: string | string[];
  /** Take the travel out of these clips */
  inPlace?: string | string[];
  /** Make these clips end in the pose that they start in */
  loop?: string | string[];
  /** Add a copy of these clips with left and right swapped */
  mirror?: string | string[];
  /** Store the foot contacts of these clips in their extras */
  marks?: string | string[];
  /** Remove these clips */
  drop?: string | string[];
  /** Rename a clip */
  rename?: string | string[];
  /** The rate at which frames are numbered, from 0 [30.0] */
  fps?: number;
}

/** Add clips with left and right swapped */
export interface MirrorOptions extends CommonOptions {
  /** A model with clips, in any format */
  model: string;
  /** The result [<model>.mirrored.glb] */
  output?: string;
  /** The clips to mirror [all] */
  clips?: string | string[];
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
  /** Unreal: the Skeleton or SkeletalMesh for clips [the one they name] */
  skeleton?: string;
  /** Unreal: the pack's Content folder [found from the file] */
  contentRoot?: string;
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
  /** Put after each new clip's name [_M] */
  suffix?: string;
  /** The axis that runs from side to side (auto, x, y, z) [auto] */
  axis?: 'auto' | 'x' | 'y' | 'z';
}

/** Store when each foot is planted in the clips' extras */
export interface MarksOptions extends CommonOptions {
  /** A model with clips, in any format */
  model: string;
  /** The result [<model>.marked.glb] */
  output?: string;
  /** The clips to mark [all] */
  clips?: string | string[];
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
  /** Unreal: the Skeleton or SkeletalMesh for clips [the one they name] */
  skeleton?: string;
  /** Unreal: the pack's Content folder [found from the file] */
  contentRoot?: string;
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
  /** Frames sampled each second [60.0] */
  fps?: number;
  /** The clips whose ground is a staircase [stair] */
  stairs?: string;
  /** The clips whose ground has two levels [platform] */
  platforms?: string;
}

/** Write a clip as BVH */
export interface BvhOptions extends CommonOptions {
  /** A model with clips, in any format */
  model: string;
  /** The result [<model>.bvh] */
  output?: string;
  /** The clip to write, if there are several */
  clip?: string;
  /** Frames each second [30.0] */
  fps?: number;
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
  /** Unreal: the Skeleton or SkeletalMesh for clips [the one they name] */
  skeleton?: string;
  /** Unreal: the pack's Content folder [found from the file] */
  contentRoot?: string;
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
}

/** Merge submodels into a base model, by unique id */
export interface MergeOptions extends CommonOptions {
  /** The base and its submodels, or a model XML or model.cfg */
  input: string | string[];
  /** A .glb or .gltf; several levels get _LOD0, _LOD1, ... */
  output?: string;
  /** List every conflict, and write nothing */
  check?: boolean;
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
}

/** Dress a body in parts, as one model on one skeleton */
export interface AssembleOptions extends CommonOptions {
  /** An .outfit.json */
  outfit: string;
  /** A .glb or .gltf */
  output?: string;
}

/** Write out the assets of a .unitypackage */
export interface UnpackOptions extends CommonOptions {
  /** A .unitypackage */
  package: string;
  /** Where the assets go [a folder named after the package] */
  output?: string;
  /** Only the assets whose path matches one of these */
  only?: string | string[];
  /** List the assets, and write nothing */
  list?: boolean;
  /** Replace files that differ from the package's */
  force?: boolean;
}

/** Turn a Unity scene or an Unreal level into one model, or into a list of placed prefabs */
export interface SceneOptions extends CommonOptions {
  /** A .unity scene or a .prefab, saved as text, or an Unreal .umap */
  scene: string;
  /** A .json, .glb or .gltf [<scene>.level.json] */
  output?: string;
  /** The table of GUIDs [the unity-index.txt above the scene] */
  index?: string;
  /** The axis to mirror, or none for Unity's numbers (x, z, none) [x] */
  handedness?: 'x' | 'z' | 'none';
  /** Only what matches, by prefab path, name or group */
  filter?: string;
  /** Only what is below an object of this name */
  group?: string;
  /** Only what stands in this rectangle, in the engine's own metres */
  region?: number | number[];
  /** Also what is switched off or tagged EditorOnly */
  includeInactive?: boolean;
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
  /** Encode textures as KTX2 in ETC1S, the smallest */
  ktx2?: boolean;
  /** The same, but normal maps in UASTC */
  ktx2Hq?: boolean;
  /** Encode textures as KTX2 in UASTC, the best */
  ktx2Uastc?: boolean;
  /** The longest side of a texture [2048 for KTX2] */
  maxSize?: number;
  /** Unreal: the pack's Content folder [found from the file] */
  contentRoot?: string;
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
}

/** Look into an Unreal pack, without Unreal */
export interface UnrealOptions extends CommonOptions {
  /** List a pack's packages, or write a texture's source image (ls, tex) */
  action: 'ls' | 'tex';
  /** A pack's folder, or a .uasset */
  input: string;
  /** ls: list every package */
  all?: boolean;
  /** tex: a .png, .jpg or .webp [beside the input] */
  output?: string;
  /** tex: write the image as the editor stored it */
  raw?: boolean;
  /** tex: turn a normal map green-up, as glTF has it */
  flipGreen?: boolean;
  /** Replace files that smelt did not write, or that were edited */
  force?: boolean;
  /** Unreal: your Oodle library, or an install [$SMELT_OODLE] */
  oodle?: string;
}

export interface Commands {
  init: InitOptions;
  build: BuildOptions;
  serve: ServeOptions;
  mcp: McpOptions;
  import: ImportOptions;
  cache: CacheOptions;
  convert: ConvertOptions;
  probe: ProbeOptions;
  doctor: DoctorOptions;
  texture: TextureOptions;
  sky: SkyOptions;
  lod: LodOptions;
  avatar: AvatarOptions;
  retarget: RetargetOptions;
  clips: ClipsOptions;
  mirror: MirrorOptions;
  marks: MarksOptions;
  bvh: BvhOptions;
  merge: MergeOptions;
  assemble: AssembleOptions;
  unpack: UnpackOptions;
  scene: SceneOptions;
  unreal: UnrealOptions;
}
