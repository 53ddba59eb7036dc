#include <algorithm>

#include "formats/gltf/constants.h"
#include "formats/gltf/marks.h"
#include "formats/gltf/read_accessor.h"
#include "formats/gltf/read_parts.h"

namespace smelt::gltf {

Clip readClip(Source& source, const Object& animation) {
  Clip clip;
  animation.readElement(clip);
  const std::vector<Object> samplers = animation.objects("samplers");
  for (const Object& channel : animation.objects("channels")) {
    Track track;
    const Object target = channel.object("target");
    channel.readElement(track);
    target.readElement(track.target);
    track.node = target.id<Node>("node");
    track.property =
        static_cast<Track::Property>(std::ranges::find(kTrackPaths, target.text("path")) - kTrackPaths.begin());
    if (track.property == Track::Property::Other ? track.target.extensions.empty() : !track.node) {
      source.report().warn("gltf.unbound-track", channel.place() + " drives nothing, and was dropped");
      continue;
    }

    if (channel.whole("sampler") >= samplers.size()) channel.reject("sampler", "is out of range");
    const Object& sampler = samplers[channel.whole("sampler")];
    track.interpolation = static_cast<Interpolation>(sampler.choice("interpolation", kInterpolations));
    track.times = readFloats(source, sampler, "input").values;
    Floats output = readFloats(source, sampler, "output");
    if (output.quantised && track.property == Track::Property::Rotation &&
        track.interpolation != Interpolation::CubicSpline) {
      normalise(output, 4);
    }
    if (track.property == Track::Property::Other) track.otherComponents = output.components;
    if (track.property == Track::Property::Other && output.wholeType != Component::F32)
      track.extensions.push_back({std::string(kComponentTypeMark), std::to_string(static_cast<int>(output.wholeType))});
    track.values = std::move(output.values);
    clip.tracks.push_back(std::move(track));
  }
  return clip;
}

}  // namespace smelt::gltf
