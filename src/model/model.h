#pragma once

#include "model/mesh.h"
#include "smelt/model.h"
