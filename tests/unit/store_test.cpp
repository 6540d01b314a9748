#include "cache/store.hpp"

#include <gtest/gtest.h>

#include "mutate.hpp"
#include "support/elf.hpp"
#include "support/error.hpp"

namespace cukiln::cache {
namespace {

Digest key(int number) { return digest_of(std::to_string(number)); }

fs::path only_entry(const fs::path& folder) {
    return fs::directory_iterator(fs::directory_iterator(folder / "entries")->path())->path();
}

TEST(Store, NeverReturnsADamagedEntry) {
    const TemporaryFolder folder(fs::temp_directory_path());
    const Store store(folder.path(), parse_size("1G"));
    const Fields fields{"first", "", std::string(1000, 'x')};
    store.put(key(1), fields);
    ASSERT_EQ(store.get(key(1)), fields);
    const fs::path path = only_entry(folder.path());
    EXPECT_EQ(fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all), fs::perms::none);
    const std::string whole = read_file(path);
    for (std::size_t at = 0; at < whole.size(); ++at) {
        std::string flipped = whole;
        flipped[at] ^= 1;
        for (const std::string& damaged : {flipped, whole.substr(0, at)}) {
            write_file(path, damaged);
            EXPECT_EQ(store.get(key(1)), std::nullopt) << at;
        }
    }
}

TEST(Store, TrimsTheLeastRecentlyUsed) {
    const TemporaryFolder folder(fs::temp_directory_path());
    const Store store(folder.path(), parse_size("1G"));
    store.put(key(0), Fields{"used again"});
    store.put(key(1), Fields{"idle"});
    for (const fs::path& path : fs::recursive_directory_iterator(folder.path())) {
        fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(1));
    }
    ASSERT_TRUE(store.get(key(0)));
    store.trim(parse_size("4K"));
    EXPECT_TRUE(store.get(key(0)));
    EXPECT_FALSE(store.get(key(1)));
}

TEST(Store, StaysWithinItsLimit) {
    const TemporaryFolder folder(fs::temp_directory_path());
    const Store store(folder.path(), parse_size("400K"));
    for (int number = 0; number < 300; ++number) {
        store.put(key(number), Fields{"entry"});
        ASSERT_LE(store.usage().bytes, store.size_limit());
    }
    EXPECT_GT(store.usage().entries, 80);
}

TEST(Store, ReadsSizes) {
    EXPECT_EQ(parse_size("1.5k"), 1536);
    EXPECT_EQ(parse_size("2 MiB"), 2 << 20);
    EXPECT_THROW(parse_size("-1G"), Error);
    EXPECT_THROW(parse_size("lots"), Error);
}

TEST(Elf, StaysInsideMutatedFiles) {
    std::string seed = std::string(elf::magic) + std::string(250, '\0');
    seed[40] = 64;  // The section table's offset, its entries' size and their number.
    seed[58] = 64;
    seed[60] = 3;
    ASSERT_TRUE(elf::read(seed));
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < fuzz_rounds(); ++round) {
        const std::string bytes = mutate(seed, {"\2", "\377"}, random);
        const elf::File file = elf::read(bytes).value_or(elf::File{});
        for (const elf::Section& section : file.sections) {
            EXPECT_TRUE(section.bytes.empty() ||
                        section.bytes.data() + section.bytes.size() <= bytes.data() + bytes.size());
        }
        EXPECT_LE(elf::symbols_of(file).size(), bytes.size());
    }
}

}  // namespace
}  // namespace cukiln::cache
