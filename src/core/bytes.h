#pragma once

#include "smelt/bytes.h"
