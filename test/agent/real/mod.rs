//! The real agents, at the versions of `.ci/agents/package.json`, against a stand-in model.
//!
//! Each runs in a private tmux with a throwaway home, a made-up key and no network but loopback.
//! `DONEDECK_TEST_AGENTS` names the folder of their programs; `.ci/tools.sh` installs them.

mod claude;
mod codex;
mod gemini;
mod review;
mod rig;
