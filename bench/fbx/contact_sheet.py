"""Draws FBX and OBJ files as Blender imports them, each beside smelt's GLB of it.

    blender -b --factory-startup -P bench/fbx/contact_sheet.py -- SMELT SHEET.png FILE...

In each pair smelt's is on the left. Both are framed by their own bounds and lit alike, so only the look can differ.
"""
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy
from mathutils import Vector

numpy.bool = bool  # which the glTF importer of Debian's Blender still uses
CELL = 200
PAIRS_ACROSS = 5


def load(file: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if file.suffix.lower() == '.glb':
        bpy.ops.import_scene.gltf(filepath=str(file))
    elif file.suffix.lower() == '.fbx':
        bpy.ops.import_scene.fbx(filepath=str(file), use_anim=False)
    else:
        bpy.ops.wm.obj_import(filepath=str(file))
    for each in bpy.data.objects:
        each.hide_render = each.type == 'LIGHT'
        each.animation_data_clear()
    for armature in bpy.data.armatures:
        armature.pose_position = 'REST'


def draw(file: Path, picture: Path) -> numpy.ndarray:
    load(file)
    scene = bpy.context.scene
    shown = [each.evaluated_get(bpy.context.evaluated_depsgraph_get()) for each in scene.objects if each.type == 'MESH']
    points = numpy.array([each.matrix_world @ vertex.co for each in shown for vertex in each.data.vertices])
    centre, size = Vector((points.min(0) + points.max(0)) / 2), float(numpy.linalg.norm(numpy.ptp(points, axis=0)))
    toward = Vector((0.6, -1, 0.5)).normalized()
    bpy.ops.object.camera_add(location=centre + size * toward, rotation=toward.to_track_quat('Z', 'Y').to_euler())
    scene.camera = bpy.context.object
    lens = scene.camera.data
    lens.type, lens.ortho_scale, lens.clip_start, lens.clip_end = 'ORTHO', size, size / 100, 2 * size
    bpy.ops.object.light_add(type='SUN', rotation=(0.7, 0.2, 0))
    scene.world = bpy.data.worlds.new('sky')
    scene.world.color = (0.6, 0.6, 0.6)
    scene.view_settings.view_transform = 'Standard'
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = 'CYCLES', 8, False
    scene.render.resolution_x = scene.render.resolution_y = CELL
    scene.render.filepath = str(picture)
    bpy.ops.render.render(write_still=True)
    return numpy.array(bpy.data.images.load(str(picture)).pixels).reshape(CELL, CELL, 4)


def main(smelt: str, output: str, *files: str) -> None:
    rows = -(-len(files) // PAIRS_ACROSS)
    sheet = numpy.ones((rows * CELL, 2 * PAIRS_ACROSS * CELL, 4))
    with tempfile.TemporaryDirectory() as folder:
        glb, picture = Path(folder, 'model.glb'), Path(folder, 'cell.png')
        for index, file in enumerate(files):
            subprocess.run([smelt, 'convert', file, '--no-unity', '-o', glb], check=True, capture_output=True)
            ours, theirs = draw(glb, picture), draw(Path(file), picture)
            y, x = (rows - 1 - index // PAIRS_ACROSS) * CELL, index % PAIRS_ACROSS * 2 * CELL
            sheet[y:y + CELL, x:x + 2 * CELL] = numpy.hstack([ours, theirs])
            print(f'pair {index + 1}: mean difference {255 * abs(ours - theirs)[..., :3].mean():.1f} of 255: {file}')
    image = bpy.data.images.new('sheet', sheet.shape[1], sheet.shape[0])
    image.pixels = sheet.ravel()
    image.filepath_raw, image.file_format = output, 'PNG'
    image.save()


main(*sys.argv[sys.argv.index('--') + 1:])
