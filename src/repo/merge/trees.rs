//! gix's merge, set up so that its objects stay in memory and no merge driver or filter runs.

use std::collections::BTreeSet;
use std::path::Path;

use gix::bstr::{BStr, BString, ByteSlice};
use gix::index::State;
use gix::index::entry::Stage;
use gix::merge::plumbing as merge;
use gix::merge::plumbing::blob::builtin_driver::text::Labels;
use gix::merge::plumbing::submodule::Query;
use gix::merge::plumbing::tree::{Context, Options, Outcome, TreatAsUnresolved};
use gix::objs::{Kind, Write};
use gix::worktree::stack::state::attributes::Source;

use super::work::Edit;
use super::{SharedFile, narrow};
use crate::model::{OrUnread, Reading};
use crate::repo::objects::Objects;
use crate::repo::open::chain;
use crate::repo::status::os_path;
use crate::repo::{Id, Repo};

/// A file that has to make way for a folder is renamed to `NAME~LABEL`.
const LABEL: &str = "donedeck-side";

/// The conflicts of two commits, each with its edits. The attributes are those of `repo`'s checkout.
pub fn conflicts(repo: &Repo, bases: &[Id], sides: [(Id, &[Edit]); 2]) -> Reading<Vec<String>> {
    let objects = in_memory(repo);
    let prepare = || {
        let [ours, theirs] = sides.map(|(commit, edits)| edited_tree(&objects.gix, commit, edits));
        let mut tools = Tools::new(&objects.gix)?;
        Ok(([tools.base_tree(bases)?, ours?, theirs?], tools))
    };
    let (trees, tools) = prepare().map_err(chain).reading("the merge")?;
    let trees = narrow::to_renames_that_matter(&objects, trees)?;
    merge_trees(repo, &objects, tools, trees)
}

/// Those of the files that conflict. `edits` have the bytes of the versions that git does not hold.
pub fn conflicts_in_files(
    repo: &Repo,
    files: &[SharedFile],
    edits: &[Edit],
) -> Reading<Vec<String>> {
    let objects = in_memory(repo);
    let tools = store_bytes(&objects.gix, edits).and_then(|()| Tools::new(&objects.gix));
    let tools = tools.map_err(chain).reading("the merge")?;
    merge_trees(repo, &objects, tools, narrow::to_files(&objects, files)?)
}

fn in_memory(repo: &Repo) -> Objects {
    let gix = repo.local_with_cache().with_object_memory().into();
    Objects { gix }
}

fn merge_trees(
    repo: &Repo,
    objects: &Objects,
    mut tools: Tools,
    trees: [Id; 3],
) -> Reading<Vec<String>> {
    let outcome = tools.merge(repo.root(), trees);
    let paths = outcome.and_then(|outcome| conflicted_paths(&outcome));
    let paths = paths.map_err(chain).reading("the merge")?;

    // git settles a file that is alike on both sides before it looks for renames, and gix after.
    let ([_, ours, theirs], mut files) = (trees, Vec::new());
    for path in paths {
        let version = objects.version(ours, &path)?;
        if version.is_none() || version != objects.version(theirs, &path)? {
            files.push(path.to_string());
        }
    }
    Ok(files)
}

fn edited_tree(gix: &gix::Repository, commit: Id, edits: &[Edit]) -> gix::Result<Id> {
    let tree = gix.find_commit(commit)?.tree_id()?.detach();
    if edits.is_empty() {
        return Ok(tree);
    }
    let root = gix.find_tree(tree)?.decode()?.into_owned();
    let mut editor = gix::objs::tree::Editor::new(root, &gix.objects, gix.object_hash());
    // Deletions go first, since a folder may have taken a file's place.
    for (path, _) in edits.iter().filter(|(_, file)| file.is_none()) {
        editor.remove_if_leaf(path.split_str("/").map(ByteSlice::as_bstr))?;
    }
    store_bytes(gix, edits)?;
    for (path, file) in edits {
        let Some(file) = file else { continue };
        let names = path.split_str("/").map(ByteSlice::as_bstr);
        editor.upsert(names, file.version.kind, file.version.id)?;
    }
    editor.write(|tree| gix.objects.write(tree))
}

fn store_bytes(gix: &gix::Repository, edits: &[Edit]) -> gix::Result<()> {
    for file in edits.iter().filter_map(|(_, file)| *file) {
        if let Some(bytes) = &file.bytes {
            gix.objects
                .write_buf_with_known_id(Kind::Blob, bytes, file.version.id)?;
        }
    }
    Ok(())
}

struct Tools<'a> {
    gix: &'a gix::Repository,
    renames: gix::diff::blob::Platform,
    blobs: merge::blob::Platform,
    options: Options,
}

impl<'a> Tools<'a> {
    /// gix's own set-up would load the whole index, and would run the configured merge drivers.
    fn new(gix: &'a gix::Repository) -> gix::Result<Self> {
        let no_index = State::new(gix.object_hash());
        let attributes = gix.attributes_only(&no_index, Source::WorktreeThenIdMapping)?;
        let attributes = attributes.detach();
        let renames = gix::diff::resource_cache(
            gix,
            gix::diff::blob::pipeline::Mode::ToGit,
            attributes.clone(),
            Default::default(),
        )?;
        let no_filters = gix::filter::plumbing::Pipeline::new(
            Default::default(),
            gix.object_hash(),
            Default::default(),
        );
        let config = gix.config_snapshot();
        let blobs = merge::blob::Platform::new(
            merge::blob::Pipeline::new(Default::default(), no_filters, Default::default()),
            merge::blob::pipeline::Mode::ToGit,
            attributes,
            Vec::new(),
            merge::blob::platform::Options {
                default_driver: config.string("merge.default"),
            },
        );
        let mut options: Options = gix.tree_merge_options()?.into();
        if config.string("diff.algorithm").is_none() {
            // git's default for merges, though not for diffs.
            options.blob_merge.text.diff_algorithm = gix::diff::blob::Algorithm::Histogram;
        }
        Ok(Self {
            gix,
            renames,
            blobs,
            options,
        })
    }

    /// Several bases are merged into one first, as git does.
    fn base_tree(&mut self, bases: &[Id]) -> gix::Result<Id> {
        let [others @ .., second, first] = bases else {
            return Ok(self.gix.find_commit(bases[0])?.tree_id()?.detach());
        };
        let merged = merge::commit::virtual_merge_base(
            *first,
            *second,
            others.to_vec(),
            &mut self.gix.revision_graph(None),
            &mut self.renames,
            &mut self.blobs,
            &self.gix.objects,
            &mut |id| id.to_string(),
            Context::default(),
            self.options.clone(),
        )?;
        Ok(merged.tree_id)
    }

    fn merge(&mut self, root: &Path, [base, ours, theirs]: [Id; 3]) -> gix::Result<Outcome<'a>> {
        let objects = &self.gix.objects;
        let labels = Labels {
            ancestor: None,
            current: Some(LABEL.into()),
            other: Some(LABEL.into()),
        };
        let mut submodule = |path: &BStr, query: Query| Ok(ask(&root.join(os_path(path)), query));
        merge::tree(
            &base,
            &ours,
            &theirs,
            labels,
            objects,
            |bytes| objects.write_buf(Kind::Blob, bytes),
            &mut Default::default(),
            &mut self.renames,
            &mut self.blobs,
            Context {
                submodule: Some(&mut submodule),
            },
            self.options.clone(),
        )
    }
}

/// Two moves of a submodule merge if one commit holds the other. `None` if it is not checked out.
fn ask(submodule: &Path, query: Query) -> Option<bool> {
    let gix = Repo::at(submodule).ok()?.local();
    match query {
        Query::CommitsAvailable(commits) => Some(commits.iter().all(|id| gix.has_object(id))),
        Query::IsAncestor {
            ancestor,
            descendant,
        } => gix.is_ancestor(ancestor, descendant).ok(),
    }
}

/// The paths that git would leave unmerged in the index.
fn conflicted_paths(outcome: &Outcome) -> gix::Result<BTreeSet<BString>> {
    let as_git = TreatAsUnresolved::git();
    if !outcome.has_unresolved_conflicts(as_git) {
        return Ok(BTreeSet::new());
    }
    let index = (outcome.index).to_index(as_git, None, &NoFiles, Default::default())?;
    let entries = index.entries().iter();
    let unmerged = entries.filter(|entry| entry.stage() != Stage::Unconflicted);
    let mut paths: Vec<&BStr> = unmerged.map(|entry| entry.path(&index)).collect();
    if paths.is_empty() {
        // A folder that was split in two conflicts, and leaves nothing unmerged.
        let unresolved = outcome
            .conflicts
            .iter()
            .filter(|it| it.is_unresolved(as_git));
        paths.extend(unresolved.flat_map(|it| [it.ours.location(), it.theirs.location()]));
    }
    let label = format!("~{LABEL}");
    let names = paths.into_iter().map(|path| {
        let name = path
            .split_once_str(&label)
            .map_or(&**path, |(name, _)| name);
        BString::from(name)
    });
    Ok(names.collect())
}

/// Makes every tree seem empty, so that an index lists only the paths that the merge worked on.
struct NoFiles;

impl gix::objs::Find for NoFiles {
    fn try_find<'a>(
        &self,
        id: &gix::oid,
        _: &'a mut Vec<u8>,
    ) -> gix::Result<Option<gix::objs::Data<'a>>> {
        Ok(Some(gix::objs::Data {
            kind: Kind::Tree,
            object_hash: id.kind(),
            data: &[],
        }))
    }
}
