id: t-20270102112254-f49d
task: "the first task"
profile: implementation
owner: "ann"
scope:
  - lib
started_at: 2027-01-02T11:22:54Z
checkpoint_at: 2027-01-02T11:22:54Z
outcome: completed
repository_id: /TOP/shop/.git
worktree: /TOP/shop
branch: main
head: ca5ce88ad4d2a4d2e7d13e52cc27497145e70e2e
working_tree: clean
