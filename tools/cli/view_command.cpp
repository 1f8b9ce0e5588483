#include <sstream>

#include "proto/writer.hpp"
#include "tools/cli/shared.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/viewer/page.hpp"

namespace cofactor::tools {
namespace {

viewer::PageProfile page_profile(const std::string& path, bool include_source) {
  std::string bytes = proto::read_bytes(path);
  // Read here too, so that a bad file is refused now and not in the browser.
  proto::ReadResult file = load_profile(path, bytes);
  if (!include_source) {
    proto::Builder builder(std::move(file.profile));
    for (const std::string& problem : file.problems) builder.note(problem);
    bytes = proto::encode(builder.profile(), {.include_source = false});
  }
  return {path.substr(path.rfind('/') + 1), std::move(bytes)};
}

int run_view(const Arguments& arguments) {
  constexpr std::string_view kSuffix = ".cprof";
  std::string stem = arguments.text("FILE", kDefaultProfile);
  if (stem.ends_with(kSuffix)) stem.resize(stem.size() - kSuffix.size());
  const std::string page = arguments.text("--output", stem + ".html");
  refuse_terminal(page);
  write_page_file(arguments, page);
  if (page == "-") return 0;
  Output out;
  out.write(printable(page) + "\n");
  out.finish();
  if (!arguments.has("--no-open")) viewer::open_in_browser(page);
  return 0;
}

}  // namespace

Option base_option() { return {"--base", "FILE", "A baseline for the page to compare with"}; }

void write_page_file(const Arguments& arguments, const std::string& output) {
  std::vector<std::string> paths = arguments.all("--base");
  paths.push_back(arguments.text("FILE", kDefaultProfile));
  refuse_to_overwrite(output, paths);
  std::vector<viewer::PageProfile> profiles;
  for (const std::string& path : paths)
    profiles.push_back(page_profile(path, !arguments.has("--no-source")));
  std::ostringstream page;
  viewer::write_page(profiles, page);
  Output out(output);
  out.write(page.str());
  out.finish();
}

Command view_command() {
  return {"view",
          "Explore a profile in the browser",
          "Writes one HTML page that needs no network or server, prints its path, and opens\n"
          "it if there is a display.\n\n"
          "Example:\n"
          "  cofactor view after.cprof --base before.cprof",
          {profile_argument(),
           output_option("Where to write (default: FILE with the suffix .html)"),
           base_option(),
           no_source_option(),
           {"--no-open", "", "Only write the page"}},
          run_view};
}

}  // namespace cofactor::tools
