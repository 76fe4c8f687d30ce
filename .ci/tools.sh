# shellcheck shell=bash
# Installs what the checks and the tests need under target/ci, and tells the tests where it is.
# Source it from the root of the repository.
#
# To add a program, name it in conda-packages.txt or requirements.txt. It is then on the PATH of the
# tests, after the system's own programs.

ci=$PWD/target/ci
tools=$ci/tools
venv=$ci/venv
newest_git=$ci/git

# conda_install FOLDER ARGUMENT... does nothing if the folder was made with the same arguments.
conda_install() {
  local folder=$1
  shift
  if [[ -f $folder/.installed && $(<"$folder/.installed") == "$*" ]]; then return; fi
  rm -rf "$folder"
  micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@" || return
  echo "$*" >"$folder/.installed"
}

mapfile -t packages < <(grep -v '^#' .ci/conda-packages.txt)
conda_install "$tools" "${packages[@]}"
conda_install "$newest_git" git

[[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --requirement .ci/requirements.txt

# The agents stay off the PATH: their tests give them a home and a network of their own.
agents=$ci/agents
if ! cmp -s .ci/agents/package.json "$agents/.installed"; then
  mkdir -p "$agents/bin"
  cp .ci/agents/package.json "$agents"
  PATH=$PATH:$tools/bin npm install --prefix "$agents" --ignore-scripts --no-audit --no-fund --loglevel error
  # Claude's own link is made by an install script.
  ln -sf "$agents"/node_modules/@anthropic-ai/claude-code-linux-*64/claude "$agents"/node_modules/.bin/{codex,gemini} "$agents/bin"
  cp .ci/agents/package.json "$agents/.installed"
fi

export PATH=$PATH:$tools/bin:$venv/bin
export DONEDECK_TEST_GITEA=$tools/bin/gitea
export DONEDECK_TEST_PYTHON=$venv/bin/python
export DONEDECK_TEST_AGENTS=$agents/bin

# The tests of tests-kept install these into their own projects, with no network.
export DONEDECK_TEST_WHEELS=$ci/wheels
export DONEDECK_TEST_NODE_MODULES=$ci/node/node_modules
"$venv/bin/pip" download --quiet --disable-pip-version-check --dest "$DONEDECK_TEST_WHEELS" \
  pytest==9.2.0 flit_core==4.2.0
[[ -d $DONEDECK_TEST_NODE_MODULES ]] ||
  npm install --silent --no-audit --no-fund --prefix "$ci/node" mocha@11.8.0
