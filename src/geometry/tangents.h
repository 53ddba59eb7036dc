#pragma once

#include "model/mesh.h"

namespace smelt {

/// Makes tangents by MikkTSpace's conventions, from the normals and one UV set, both of which the triangles must have:
/// each face's direction of rising U is projected on the vertex's tangent plane and weighted by its corner's angle,
/// and faces whose UVs are mirrored are averaged apart.
void generateTangents(Primitive& primitive, size_t uvSet);

}  // namespace smelt
