#include "io/block_file.hpp"

#include <numeric>
#include <system_error>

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

h5::Id create_dataset(hid_t file, const BlockDataset& dataset, int blocks, int compression) {
  h5::Extents extents = dataset.row;
  extents.insert(extents.begin(), blocks);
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

// Returns where each dataset starts.
std::vector<std::int64_t> lay_out(const BlockFile& plan, int blocks, const std::string& path) {
  std::vector<std::int64_t> offsets;
  h5::Id file = h5::create_file(path, plan.user_bytes);
  offsets.reserve(plan.datasets.size());
  for (const BlockDataset& dataset : plan.datasets) {
    offsets.push_back(
        h5::check(static_cast<hid_t>(H5Dget_offset(create_dataset(file, dataset, blocks, 0)))));
  }
  plan.describe(file);
  file.close();
  return offsets;
}

void compress(const BlockFile& plan, int blocks, const File& rows,
              const std::vector<std::int64_t>& offsets, const std::string& path) {
  h5::Id file = h5::create_file(path, plan.user_bytes);
  std::vector<char> bytes;
  for (std::size_t n = 0; n < offsets.size(); ++n) {
    const BlockDataset& dataset = plan.datasets[n];
    h5::Id target = create_dataset(file, dataset, blocks, dataset.field ? plan.compression : 0);
    bytes.resize(dataset.row_bytes());
    for (int id = 0; id < blocks; ++id) {
      rows.read_at(offsets[n] + id * std::ssize(bytes), bytes);
      const h5::Rows row(target, id, 1);
      h5::check(
          H5Dwrite(target, dataset.type, row.in_memory, row.in_file, H5P_DEFAULT, bytes.data()));
    }
    target.close();
  }
  plan.describe(file);
  file.close();
}

void write_rows(const Mesh& mesh, const BlockDataset& dataset, const File& file,
                std::int64_t offset) {
  const auto row_bytes = static_cast<std::int64_t>(dataset.row_bytes());
  std::vector<char> bytes;
  for (const BlockRange blocks : batches(mesh, ceil_div(dataset.row_bytes(), sizeof(Real)))) {
    bytes.clear();
    dataset.fill(blocks, bytes);
    require(std::ssize(bytes) == blocks.count * row_bytes, "a dataset's rows have the wrong size");
    file.write_at(offset + (mesh.first_id() + blocks.first) * row_bytes, bytes);
  }
}

}  // namespace

std::size_t BlockDataset::row_bytes() const {
  return std::accumulate(row.begin(), row.end(), hsize_t{H5Tget_size(type)}, std::multiplies());
}

void BlockFile::write(Mesh& mesh, const std::string& path) const {
  const std::string plain_path = compression > 0 ? path + ".plain" : path;
  std::optional<Draft> draft, plain_draft;
  std::vector<std::int64_t> offsets;
  on_all_ranks(path, [&] {
    if (!ranks::is_root()) return;
    draft.emplace(path);
    if (compression > 0) plain_draft.emplace(plain_path);
    offsets = lay_out(*this, mesh.tree().size(), Draft::name_for(plain_path));
  });
  offsets = ranks::gather(offsets);

  std::optional<File> file;
  on_all_ranks(path, [&] { file.emplace(Draft::name_for(plain_path), File::update); });
  for (std::size_t first = 0, end = 0; first < datasets.size(); first = end) {
    const std::optional<Field> field = datasets[first].field;
    while (end < datasets.size() && datasets[end].field == field) ++end;
    std::optional<Activation> activation;
    if (field) activation.emplace(mesh, *field);
    on_all_ranks(path, [&] {
      for (std::size_t n = first; n < end; ++n) write_rows(mesh, datasets[n], *file, offsets[n]);
    });
  }
  on_all_ranks(path, [&] {
    file->sync();
    file.reset();
  });

  on_all_ranks(path, [&] {
    if (!plain_draft || !draft) return;
    compress(*this, mesh.tree().size(), File(plain_draft->path(), File::read), offsets,
             draft->path());
  });
  if (finish) finish(Draft::name_for(path));
  on_all_ranks(path, [&] {
    if (draft) draft->publish();
  });
}

}  // namespace tumult
