#pragma once

#include "engine/importer.h"

/// XML ships as data. A model XML also names a base and its submodels. Each of those ships once as a model of its own,
/// and the XML's manifest entry tells a game which to merge.
namespace smelt {

void identifyXml(ImportContext& context, Asset& asset);
void readXml(ImportContext& context, Asset& asset);
void encodeXml(ImportContext& context, Asset& asset);

}  // namespace smelt
