#include "io/block_file.hpp"

#include <zlib.h>

#include <map>
#include <numeric>
#include <system_error>

#include "io/checksum_header.hpp"

namespace tumult {
namespace {

// Work on a file that may fail on some ranks only.
void on_all_ranks(const std::string& path, const std::function<void()>& work) {
  ranks::together([&] {
    try {
      work();
    } catch (const std::system_error& error) {
      throw std::system_error(error.code(), "cannot write " + path);
    }
  });
}

// A dataset of either kind, as a whole.
struct Whole {
  const std::string& name;
  hid_t type;
  h5::Extents extents;
  bool compressible;

  std::int64_t bytes() const {
    return static_cast<std::int64_t>(std::accumulate(
        extents.begin(), extents.end(), hsize_t{H5Tget_size(type)}, std::multiplies()));
  }
};

// Those by block come first.
std::vector<Whole> wholes(const BlockFile& plan, int blocks) {
  std::vector<Whole> all;
  for (const BlockDataset& dataset : plan.datasets) {
    all.push_back({dataset.name, dataset.type, dataset.row, dataset.field.has_value()});
    all.back().extents.insert(all.back().extents.begin(), blocks);
  }
  for (const ListDataset& list : plan.lists) {
    all.push_back({list.name, list.type, {list.total}, false});
    if (list.components > 1) all.back().extents.insert(all.back().extents.begin(), list.components);
  }
  return all;
}

h5::Id create_dataset(hid_t file, const Whole& dataset, int compression) {
  h5::Extents extents = dataset.extents;
  const int rank = static_cast<int>(extents.size());
  const h5::Id space(H5Screate_simple(rank, extents.data(), nullptr));
  const h5::Id links(H5Pcreate(H5P_LINK_CREATE)), layout(H5Pcreate(H5P_DATASET_CREATE));
  h5::check(H5Pset_create_intermediate_group(links, 1));
  h5::check(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER));
  if (compression > 0) {
    std::fill(extents.begin(), extents.end() - 3, 1);  // a chunk is one component of one block
    h5::check(H5Pset_chunk(layout, rank, extents.data()));
    h5::check(H5Pset_deflate(layout, compression));
  } else {
    h5::check(H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY));
  }
  return h5::Id(
      H5Dcreate2(file, dataset.name.c_str(), dataset.type, space, links, layout, H5P_DEFAULT));
}

h5::Id create_file(const BlockFile& plan, const std::string& path) {
  return h5::create_file(path, plan.checksum_header ? header_bytes : 0);
}

// Returns where each dataset starts, and then the size of the file.
std::vector<std::int64_t> lay_out(const BlockFile& plan, int blocks, const std::string& path) {
  std::vector<std::int64_t> offsets;
  h5::Id file = create_file(plan, path);
  for (const Whole& dataset : wholes(plan, blocks)) {
    const h5::Id created = create_dataset(file, dataset, 0);
    offsets.push_back(dataset.bytes() == 0 ? 0
                                           : h5::check(static_cast<hid_t>(H5Dget_offset(created))));
  }
  plan.describe(file);
  file.close();
  offsets.push_back(File(path, File::read).size());
  return offsets;
}

// A CRC is linear, so that of a file is the exclusive or of a term for each of its stretches.
std::uint32_t term_of(std::uint32_t checksum, std::int64_t bytes_after) {
  return crc32_combine(checksum, 0, bytes_after);
}

// The terms of what HDF5 itself has written around the rows. Only the root has touched the file
// yet.
std::uint32_t terms_between_rows(const BlockFile& plan, int blocks, const std::string& path,
                                 const std::vector<std::int64_t>& offsets) {
  const std::int64_t size = offsets.back();
  std::map<std::int64_t, std::int64_t> rows{{size, 0}};
  auto offset = offsets.begin();
  for (const Whole& dataset : wholes(plan, blocks)) {
    if (dataset.bytes() > 0) rows[*offset] = dataset.bytes();
    ++offset;
  }
  const File file(path, File::read);
  std::uint32_t terms = 0;
  std::int64_t from = header_bytes;
  for (const auto& [start, length] : rows) {
    terms ^= term_of(file.checksum(from, start - from), size - start);
    from = start + length;
  }
  return terms;
}

std::uint32_t checksum_of_body(const File& file) {
  return file.checksum(header_bytes, file.size() - std::int64_t{header_bytes});
}

void compress(const BlockFile& plan, int blocks, const File& rows,
              const std::vector<std::int64_t>& offsets, const std::string& path) {
  h5::Id file = create_file(plan, path);
  std::vector<char> bytes;
  auto offset = offsets.begin();
  for (const Whole& dataset : wholes(plan, blocks)) {
    h5::Id target = create_dataset(file, dataset, dataset.compressible ? plan.compression : 0);
    const std::int64_t start = *offset++, all = static_cast<std::int64_t>(dataset.extents[0]),
                       row_bytes = dataset.bytes() / max<std::int64_t>(all, 1),
                       most = max<std::int64_t>(1, (1 << 20) / max<std::int64_t>(row_bytes, 1));
    for (std::int64_t first = 0; first < all && row_bytes > 0; first += most) {
      const std::int64_t count = min(most, all - first);
      bytes.resize(count * row_bytes);
      rows.read_at(start + first * row_bytes, bytes);
      const h5::Rows row(target, first, count);
      h5::check(
          H5Dwrite(target, dataset.type, row.in_memory, row.in_file, H5P_DEFAULT, bytes.data()));
    }
    target.close();
  }
  plan.describe(file);
  file.close();
}

// Returns the rows' term in the checksum, if one is wanted.
//
// Linux's NFS client sends back the whole of a page that it holds, with stale bytes where another
// node has written since, unless the file has a lock on a stretch (nfs_can_extend_write in
// fs/nfs/write.c). Where there are no locks, the file is at least open only for writing, so that
// the client fetches no page.
std::uint32_t write_rows(const Mesh& mesh, const BlockDataset& dataset, const File& file,
                         std::int64_t offset, std::int64_t file_size, bool summed) {
  const auto row_bytes = static_cast<std::int64_t>(dataset.row_bytes());
  const std::int64_t start = offset + mesh.neighbourhood().first_id() * row_bytes,
                     size = mesh.blocks() * row_bytes;
  const bool locked =
      ranks::count() > 1 && size > 0 && file.try_lock(start, size) == File::Lock::taken;
  std::uint32_t sum = 0;
  std::int64_t next = start;
  std::vector<char> bytes;
  for (const BlockRange blocks : batches(mesh, ceil_div(dataset.row_bytes(), sizeof(Real)))) {
    bytes.clear();
    dataset.fill(blocks, bytes);
    require(std::ssize(bytes) == std::ssize(blocks) * row_bytes,
            "a dataset's rows have the wrong size");
    if (summed) sum = checksum(bytes, sum);
    file.write_at(std::exchange(next, next + std::ssize(bytes)), bytes);
  }
  if (locked) file.unlock(start, size);
  return term_of(sum, file_size - start - size);
}

// The same for each component's stretch of a list.
std::uint32_t write_list(const ListDataset& list, const File& file, std::int64_t offset,
                         std::int64_t file_size, bool summed) {
  const std::int64_t size = std::ssize(list.own) / list.components;
  std::uint32_t terms = 0;
  for (int c = 0; c < list.components && size > 0; ++c) {
    const auto start =
        offset + static_cast<std::int64_t>((c * list.total + list.first) * H5Tget_size(list.type));
    const std::span bytes(reinterpret_cast<const char*>(list.own.data()) + c * size, size);
    const bool locked = ranks::count() > 1 && file.try_lock(start, size) == File::Lock::taken;
    file.write_at(start, bytes);
    if (locked) file.unlock(start, size);
    if (summed) terms ^= term_of(checksum(bytes), file_size - start - size);
  }
  return terms;
}

}  // namespace

std::size_t BlockDataset::row_bytes() const {
  return std::accumulate(row.begin(), row.end(), hsize_t{H5Tget_size(type)}, std::multiplies());
}

void BlockFile::write(Mesh& mesh, const std::string& path) const {
  const std::string plain_path = compression > 0 ? path + ".plain" : path;
  std::optional<Draft> draft, plain_draft;
  std::vector<std::int64_t> offsets;
  std::uint32_t terms = 0;
  const int blocks = mesh.total_blocks();
  on_all_ranks(path, [&] {
    if (!ranks::is_root()) return;
    draft.emplace(path);
    if (compression > 0) plain_draft.emplace(plain_path);
    offsets = lay_out(*this, blocks, Draft::name_for(plain_path));
    if (checksum_header)
      terms = terms_between_rows(*this, blocks, Draft::name_for(plain_path), offsets);
  });
  offsets = ranks::gather(offsets);

  std::optional<File> file;
  on_all_ranks(path, [&] { file.emplace(Draft::name_for(plain_path), File::fill); });
  for (std::size_t first = 0, end = 0; first < datasets.size(); first = end) {
    const std::optional<Field> field = datasets[first].field;
    while (end < datasets.size() && datasets[end].field == field) ++end;
    std::optional<Activation> activation;
    if (field) activation.emplace(mesh, *field);
    on_all_ranks(path, [&] {
      for (std::size_t n = first; n < end; ++n)
        terms ^= write_rows(mesh, datasets[n], *file, offsets[n], offsets.back(), checksum_header);
    });
  }
  on_all_ranks(path, [&] {
    for (std::size_t n = 0; n < lists.size(); ++n)
      terms ^= write_list(lists[n], *file, offsets[datasets.size() + n], offsets.back(),
                          checksum_header);
    file->sync();
    file.reset();
  });

  const std::vector<std::uint32_t> all_terms = ranks::gather(std::vector{terms});
  on_all_ranks(path, [&] {
    if (!draft) return;
    std::uint32_t sum = std::accumulate(all_terms.begin(), all_terms.end(), 0U, std::bit_xor());
    if (plain_draft) {
      const File rows(plain_draft->path(), File::read);
      if (checksum_header && checksum_of_body(rows) != sum)
        throw std::system_error(EIO, std::generic_category());
      compress(*this, blocks, rows, offsets, draft->path());
      if (checksum_header) sum = checksum_of_body(File(draft->path(), File::read));
    }
    if (checksum_header) write_checksum_header(draft->path(), sum);
    draft->publish();
  });
}

}  // namespace tumult
