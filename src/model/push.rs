//! What it takes to push a checkout's work.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PushRoute {
    /// The branch follows one of the same name, so `git push` will do.
    Upstream,
    FirstPush {
        remote: String,
    },
    /// The clone does not fetch this branch, as after `git clone --depth 1`. git then keeps no
    /// record of a push.
    NotFetched {
        remote: String,
        branch: String,
    },
    Detached {
        remote: String,
    },
}
