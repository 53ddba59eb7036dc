#pragma once

#include "smelt/element.h"
