#include <gmock/gmock.h>
#include <zlib.h>

#include "proto/container.hpp"
#include "proto/reader.hpp"
#include "proto/writer.hpp"
#include "tests/proto/scratch_folder.hpp"

namespace cofactor::proto {
namespace {

using namespace std::string_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// Three chunks. Each defines a word, and samples it and the word of the chunk before.
class DamagedFile : public ::testing::Test {
 protected:
  DamagedFile() {
    Builder builder;
    builder.info().start_unix_ns = 1;
    Writer writer(folder_.path("p"));
    StackId earlier = 0;
    for (const char* name : {"one", "two", "three"}) {
      const StackId stack =
          builder.stack(0, builder.frame({builder.function({.name = builder.string(name)})}));
      if (earlier != 0) builder.add(Sample{.weight_ns = 1, .stack = earlier});
      builder.add(Sample{.weight_ns = 1, .stack = earlier = stack});
      ends_.size() < 2 ? writer.flush(builder) : writer.finish(builder);
      bytes_ = folder_.read("p");
      ends_.push_back(bytes_.size());
    }
  }

  static std::vector<std::string> sampled_words(const Profile& p) {
    std::vector<std::string> words;
    for (const Sample& sample : p.samples) {
      words.push_back(p.strings[p.functions[p.frames[p.stacks[sample.stack].frame].function].name]);
    }
    return words;
  }

  static void expect_refusal(const std::string& bytes, const std::string& cause) {
    EXPECT_THAT([&] { decode(bytes); }, ThrowsMessage<Error>(HasSubstr(cause)));
  }

  static std::string file_of(const std::string& message) {
    std::string bytes;
    append_file_header(bytes);
    append_chunk(bytes, message);
    return bytes;
  }

  testing::ScratchFolder folder_;
  std::string bytes_;
  std::vector<std::size_t> ends_;
};

TEST_F(DamagedFile, OfAnotherKindIsNamed) {
  expect_refusal("", "empty");
  expect_refusal("USING: kernel ;", "not a Cofactor profile");
  expect_refusal("\x1f\x8b\x08", "pprof");
  expect_refusal("PERFILE2", "perf");
  bytes_[8] = 2;
  expect_refusal(bytes_, "version 2, which is newer");
  EXPECT_THAT([] { read_file("/dev/zero"); }, ThrowsMessage<Error>(HasSubstr("/dev/zero: not a")));
  EXPECT_THAT([&] { read_file(folder_.path()); },
              ThrowsMessage<Error>(HasSubstr("Is a directory")));
}

TEST_F(DamagedFile, CutAnywhereKeepsItsWholeChunks) {
  for (std::size_t size = 1; size < bytes_.size(); ++size) {
    if (size < ends_[0]) {
      expect_refusal(bytes_.substr(0, size), "cut short");
      continue;
    }
    const ReadResult read = decode(bytes_.substr(0, size));
    EXPECT_THAT(read.problems, ElementsAre(HasSubstr("cut short")));
    EXPECT_EQ(read.profile.samples.size(), size < ends_[1] ? 1U : 3U);
  }
}

TEST_F(DamagedFile, WithAnyByteChangedOrMissingLosesOnlyThatChunk) {
  for (std::size_t at = ends_[0]; at < ends_[1]; ++at) {
    std::string changed = bytes_;
    changed[at] ^= 0x10;
    for (const std::string& bytes : {changed, std::string(bytes_).erase(at, 1)}) {
      const ReadResult read = decode(bytes);
      EXPECT_THAT(read.problems,
                  ElementsAre(HasSubstr("chunk at byte " + std::to_string(ends_[0]))));
      EXPECT_THAT(sampled_words(read.profile), ElementsAre("one", "[damaged]", "three"));
    }
  }
}

TEST_F(DamagedFile, WithAChunkMissingOrRepeatedSaysSo) {
  const std::string second = bytes_.substr(ends_[0], ends_[1] - ends_[0]);
  EXPECT_THAT(decode(std::string(bytes_).erase(ends_[0], second.size())).problems,
              ElementsAre(HasSubstr("missing")));
  EXPECT_THAT(decode(bytes_.insert(ends_[1], second)).problems,
              ElementsAre(HasSubstr("second time")));
}

TEST_F(DamagedFile, JoinedToAnotherWithCatPointsToMerge) {
  Profile other;
  other.info.start_unix_ns = 2;
  const ReadResult read = decode(bytes_ + encode(other));
  EXPECT_THAT(read.problems.back(), HasSubstr("cofactor merge"));
  EXPECT_EQ(read.profile.samples.size(), 5U);
}

TEST_F(DamagedFile, ThatClaimsAHugeSizeIsRefused) {
  for (const std::size_t field : {4, 8}) {
    std::string bytes = bytes_;
    bytes.replace(ends_[0] + field, 4, "\xff\xff\xff\xff");
    const auto crc = crc32(0, reinterpret_cast<const Bytef*>(&bytes[ends_[0]]), 16);
    bytes.replace(ends_[0] + 16, 4, reinterpret_cast<const char*>(&crc), 4);
    const ReadResult read = decode(bytes);
    EXPECT_THAT(read.problems,
                ElementsAre(AllOf(HasSubstr("4294967295 bytes"), HasSubstr("limit"))));
    EXPECT_EQ(read.profile.samples.size(), 3U);
  }
}

TEST_F(DamagedFile, WithGoodChecksumsAndBadContentsIsRefused) {
  expect_refusal(file_of("\xff\xff"), "not a valid protobuf");
  expect_refusal(file_of("\x42\x01\xff"), "not a valid protobuf");  // A string not in UTF-8.
  expect_refusal(file_of("\x9a\x01\x06\x08\xff\xff\xff\xff\x0f"),
                 "more rows");  // 2^32 - 1 samples.
  expect_refusal(file_of("\x9a\x01\x05\x08\x02\x32\x01\x00"s), "differ in length");
  expect_refusal(file_of("\x9a\x01\x05\x08\x01\x32\x01\x09"), "refers to stack 9");
  expect_refusal(file_of("\x9a\x01\x05\x08\x01\x42\x01\x09"), "does not know");  // Activity 9.
  expect_refusal(file_of("\x5a\x02\x08\x01"), "parent does not come before");
  expect_refusal(file_of("\x72\x02\x08\x01"), "refers to label 1");  // Its own parent.
  std::string functions;
  for (std::size_t i = 0; i < 2 * kMaxChunkRows; ++i) functions += "\x4a\x00"s;
  expect_refusal(file_of(functions), "more rows");

  Profile heavy;
  heavy.samples.assign(2, {.weight_ns = kMaxTimeNs});
  expect_refusal(encode(heavy), "add up to more than the limit");
}

TEST_F(DamagedFile, ThatWouldFillMemoryIsReadInPart) {
  Profile large;
  large.samples.resize(4 * kMaxChunkRows);
  const ReadResult read = decode(encode(large), {.max_memory_bytes = 1 << 20});
  EXPECT_THAT(read.problems, ElementsAre(HasSubstr("limit of 1 MiB")));
  EXPECT_EQ(read.profile.samples.size(), kMaxChunkRows);
}

TEST_F(DamagedFile, IsNotOneWithFieldsFromALaterRelease) {
  EXPECT_TRUE(decode(file_of("\x38\x01\xc2\x3e\x03new")).problems.empty());
}

}  // namespace
}  // namespace cofactor::proto
