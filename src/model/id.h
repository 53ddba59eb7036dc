#pragma once

#include "smelt/id.h"
