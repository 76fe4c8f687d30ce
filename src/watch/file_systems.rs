//! Which file systems tell a watcher of every change.

use std::path::Path;

/// The kinds that `statfs` gives for disks that only this kernel writes to.
const LOCAL: [u32; 9] = [
    0x0000_ef53, // ext2, ext3 and ext4
    0x5846_5342, // XFS
    0x9123_683e, // Btrfs
    0x2fc1_2fc1, // ZFS
    0xf2f5_2010, // F2FS
    0xca45_1a4e, // bcachefs
    0x0102_1994, // tmpfs
    0x8584_58f6, // ramfs
    0x794c_7630, // overlayfs
];

/// False on a network share or a folder shared with a virtual machine, where a change made on the
/// other side raises no event.
pub fn tells_of_every_writer(path: &Path) -> bool {
    // Its width and sign differ between platforms.
    let kind = |found: rustix::fs::StatFs| i128::from(found.f_type) as u32;
    rustix::fs::statfs(path).is_ok_and(|found| LOCAL.contains(&kind(found)))
}
