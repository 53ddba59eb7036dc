#include <fmt/format.h>

#include "cli/command.h"
#include "commands/texture.h"
#include "core/limits.h"
#include "io/output_file.h"

namespace smelt::cli {
namespace {

bool isKtx2(TextureFormat format) { return isBlockFormat(format) && format != TextureFormat::Dds; }

class TextureCommand : public Command {
 public:
  Usage usage() override {
    const Settings own{
        {.flag = "INPUT...", .field = &inputs_, .help = "An image or a KTX2 file; with --pack, up to three maps"},
        {.flag = "-o,--output FILE", .field = &output_, .help = "A .ktx2, .dds, .webp or .png file"},
        {.flag = "--pack", .field = &job_.pack, .help = "Pack occlusion, roughness and metalness maps into one"},
        {.flag = "--array", .field = &job_.array, .help = "Make the inputs the layers of one KTX2 texture array"},
        {.flag = "--compare FILE",
         .field = &comparison_,
         .help = "Write a PNG of source, result and error side by side"},
        {.flag = "--mip N", .field = &job_.mip, .help = "The level to read of a KTX2 input", .min = 0, .max = 15},
    };
    return {.summary = "Encode an image as KTX2, DDS, WebP or PNG, or decode a KTX2 or DDS file",
            .arguments = own + declareForce(job_.force) + declare(job_.type) + declare(job_.settings),
            .examples = {"smelt texture rock.png -o rock.ktx2",
                         "smelt texture rock.png -o rock.ktx2 --min-psnr 42 --compare look.png",
                         "smelt texture sky.jpg -o sky.ktx2 --format ktx2-etc1s --max-bytes 200000",
                         "smelt texture rock_normal.png -o rock_normal.dds",
                         "smelt texture --pack ao.png roughness.png metalness.png -o orm.ktx2",
                         "smelt texture --array grass.png dirt.png rock.png -o ground.ktx2",
                         "smelt texture rock.ktx2 -o rock.png"}};
  }

  void run(const Invocation& invocation, Report& report) override {
    if (output_.empty()) throw Error("usage.invalid", "no output is named", "Add -o FILE.");
    if (job_.array && (job_.pack || comparison_ || extensionOf(output_) != ".ktx2"))
      throw Error("usage.invalid", "--array writes a .ktx2 file, and goes with neither --pack nor --compare");
    if (inputs_.size() > (job_.array ? limits::kArrayLayers : job_.pack ? 3U : 1U)) {
      throw Error("usage.invalid", "too many inputs", "Give one image, or `smelt build` a folder of them.");
    }
    job_.inputs.assign(inputs_.begin(), inputs_.end());
    job_.output = output_;
    if (comparison_) job_.comparison = *comparison_;
    applyDefaults(invocation);
    bakeTextureFile(job_, report);
  }

 private:
  /// What no flag set follows from the type, and from the kinds of file named.
  void applyDefaults(const Invocation& invocation) {
    TextureSettings& settings = job_.settings;
    const TextureSettings defaults = defaultsFor(job_.type);
    settings.hints.isStandalone = true;
    settings.mipmaps &= defaults.mipmaps;
    settings.webpSibling |= defaults.webpSibling;
    if (!invocation.given("--wrap-s")) settings.wrapS = defaults.wrapS;
    if (!invocation.given("--wrap-t")) settings.wrapT = defaults.wrapT;

    const std::string extension = extensionOf(job_.output);
    const bool known = extension == ".ktx2" || extension == ".dds" || extension == ".webp" || extension == ".png";
    const TextureFormat implied = extension == ".webp"               ? TextureFormat::Webp
                                  : extension == ".png"              ? TextureFormat::Png
                                  : extension == ".dds"              ? TextureFormat::Dds
                                  : settings.bc != BcChoice::Auto    ? TextureFormat::Ktx2Bc
                                  : invocation.given("--astc-block") ? TextureFormat::Ktx2Astc
                                                                     : TextureFormat::Ktx2Uastc;
    if (settings.format == TextureFormat::Copy)
      throw Error("usage.invalid", "the format copy is only for `smelt build`", "Leave --format out.");
    if (settings.format == TextureFormat::Auto) {
      if (!known)
        throw Error("usage.invalid", fmt::format("cannot tell a format from {}", output_),
                    "Name it .ktx2, .dds, .webp or .png.");
      settings.format = implied;
    } else if (known && settings.format != implied && !(isKtx2(settings.format) && isKtx2(implied))) {
      throw Error("usage.invalid", fmt::format("--format does not fit the name {}", output_));
    }

    const std::string input = extensionOf(job_.inputs.front());
    const bool decoding = (input == ".ktx2" || input == ".dds") && settings.format == TextureFormat::Png;
    if (decoding && !invocation.given("--max-size")) settings.maxSize = limits::kImageSide;
    if (decoding && !invocation.given("--role")) settings.role = TextureRole::None;
  }

  std::vector<std::string> inputs_;
  std::string output_;
  std::optional<std::string> comparison_;
  TextureFileJob job_;
};

}  // namespace

std::unique_ptr<Command> makeTexture() { return std::make_unique<TextureCommand>(); }

}  // namespace smelt::cli
