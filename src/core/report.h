#pragma once

#include "smelt/report.h"
