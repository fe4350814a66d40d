#!/usr/bin/env bash
# manual.sh: runs the commands that README.md and doc/ give, as they stand there, page by page.
#
# A module that a command reads and no earlier one made is the example of that name, or any.
# Whatever else a page takes for granted comes from its function set_up_PAGE.
# A command that this script does not know how to test fails it.
# "make check-installed" runs this again with $THOROUGH, which adds the commands that need an
# installation or the developers' tools.
# shellcheck source=../program/common.bash
source "$(dirname "$0")/../program/common.bash"

BUILD=${SPVMILL%/*}
export PATH=$BUILD:$PATH

# What cannot be run from here: the whole command, then the script that does the same, and its words.
declare -A elsewhere=(
    ['./bootstrap check']='.ci/run ./bootstrap check'
    ['make check']='bootstrap run_make check'
    ['make -C build check']='bootstrap run_make check'
    ['configure --with-peer=PREFIX']='bootstrap --with-peer='
    ['configure --enable-checks']='.ci/run --enable-checks'
    ['.ci/run']='.ci/run run_stages'
    ['make -C build programs']='.ci/run " programs'
    ['make compare-verdicts']='.ci/run " programs'
    ['make -C build tidy/lib/context.c']='.ci/run " tidy'
    ['make check-threads']='.ci/run " check-threads'
    ['make -C build check-threads']='.ci/run " check-threads'
    ['make check-installed']='.ci/run " check-installed'
    ['make distcheck']='.ci/run " distcheck'
    ['make update-pages']='tests/installed/contents.sh update-pages'
    ['make install']='tests/installed/packages.sh " install'
    ['make uninstall']='tests/installed/contents.sh uninstall prefix='
    ['make dist']='tests/installed/packages.sh " dist'
    ['make deb']='tests/installed/packages.sh " deb'
    ['make -C build library-by/COMPILER']='tests/installed/compilers.sh library-by/'
    ['./bootstrap deb && sudo apt install ./build/spvmill_*.deb']='tests/installed/packages.sh test_deb'
    ['./bootstrap && sudo make -C build install && sudo ldconfig']='tests/installed/packages.sh test_clone'
    ['./configure && make && sudo make install && sudo ldconfig']='tests/installed/packages.sh test_tarball'
    ['make -j8']='tests/installed/build_systems.sh builds make -j'
    ['ninja']='tests/installed/build_systems.sh builds ninja'
    ['cmake -B build && cmake --build build']='tests/installed/build_systems.sh builds cmake --build build'
    ['meson setup build && meson compile -C build']='tests/installed/build_systems.sh builds meson compile -C build'
    ['slurm.sh 16 /shared/spvmill -O /shared/shaders -o /shared/out']='tests/installed/cluster.sh nightly slurm.sh'
    ['parallel.sh 16 /shared/spvmill -O /shared/shaders -o /shared/out']='tests/installed/cluster.sh nightly parallel.sh'
)

# What is run for a command that leaves something to the reader.
declare -A instances=(
    ['build/tests/fuzz/fuzz -o FOLDER TARGET FILE']='build/tests/fuzz/fuzz -o found val doc/examples/spirv/blur.frag.spv'
    ['tests/corpus/same-result quick|N|all -- FLAGS']='tests/corpus/same-result all -- -O'
)

# Code in the pages that only looks like a command.
not_commands='^(u?int[0-9_t]* |if \(|. [-+*/<=>]|(as much|fast math|left out)$)'

# block PAGE LANGUAGE: the first block of that language, which then counts as tested.
block() {
    touch "tested.$2"
    sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/{/^\`\`\`\$/q;/^\`\`\`/!p}" "$SPVMILL_SOURCE/doc/$1"
}

# script NAME COMMAND: one of the user's own.
script() {
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

set_up_README() {
    cp -r in SHADERS
}

set_up_build_systems() {
    spvmill run -q in -o out --cache local-copy-of-cache.db
}

set_up_cache() {
    cp -r in shaders
    spvmill run -q in -o out --cache FILE
    spvmill run -q in -o out
    need sqlite3
    block cache.md sql | exits 0 sqlite3 -bail .cache/spvmill/cache.db
}

set_up_commands() {
    cp -r in shaders
    cp -r in/sub fx
    cp -r in/sub effects
    cp in/?.spv .
    block manifests.md json >shaders.json
    block commands.md make >Makefile
    exits 0 make
}

set_up_examples_README() {
    cp -r "$SPVMILL_SOURCE/doc/examples/glsl" .
    mkdir spirv
}

set_up_library() {
    cp "$SPVMILL_SOURCE/doc/examples/library/optimize.c" .
}

set_up_loops() {
    need glslangValidator
    echo '#version 450
          layout(binding = 0) buffer Data { float a[80], b[80]; };
          void main() { for (int i = 0; i < 80; i++) a[i]++; for (int i = 0; i < 70; i++) b[i]++; }' \
        >blur.comp
    exits 0 glslangValidator -V blur.comp -o blur.spv
}

set_up_optimiser() {
    echo 'float4 main(float4 color : COLOR) : SV_Target { return color * 2; }' >shader.hlsl
}

# The optimiser crashes on in.spv, which the user's two programs dislike too.
set_up_reduction() {
    mkdir doc
    ln -s "$SPVMILL_SOURCE/doc/examples" doc
    ln -s "$FAULTY" spvmill
    cp in/a.spv in.spv
    plant in.spv 1
    cp in/a.spv bad.spv
    invalidate bad.spv
    script spirv-cross 'echo Cannot trivially cast; exit 1'
    script renders-wrongly.sh true
}

set_up_reports() {
    mkdir in/fx
    cp "$EXAMPLES/water.vert.spv" in/fx
    spvmill run -q in -o out
    spvmill run -q in -o out
}

set_up_stages() {
    local stage

    need glslangValidator
    mkdir out
    printf '#version 450\n%s\n' 'void main() {}' | tee a.vert >a.frag
    printf '#version 450\n%s\n' 'layout(points) in; layout(points, max_vertices = 1) out; void main() {}' >a.geom
    for stage in vert geom frag; do
        exits 0 glslangValidator -V "a.$stage" -o "a.$stage.spv"
    done
}

set_up_validation() {
    cp -r in shaders
}

provide_modules() {
    local word previous='' words

    read -r -d '' -a words <<<"$1" || true
    for word in "${words[@]}"; do
        if [[ $word =~ ^[[:alnum:]._-]+\.spv$ && $previous != -o && ! -e $word ]]; then
            cp "$EXAMPLES/$word" . 2>/dev/null || cp in/b.spv "$word"
        fi
        previous=$word
    done
}

# Its numbers may differ, and "..." stands for anything.
is_shown() {
    local line pattern

    while IFS= read -r line; do
        # shellcheck disable=SC2016
        pattern=$(sed -E 's/[][\\*^$()+?{}|]/\\&/g; s/ *\.\.\./.*/g; s/ +/ +/g
                          s/[0-9][0-9.]*/[0-9.]+/g' <<<"$line")
        grep -Eq "^$pattern\$" stderr stdout || fail "the page shows, but it does not: $line"
    done < <(printf %s "$1")
}

# exists WORDS...: the subcommand, its action and its options, in a call that is only named.
exists() {
    local word

    exits 0 spvmill "$1" --help
    [[ ${2-} != [a-z]* ]] || prints " $2"
    for word in "${@:2}"; do
        [[ $word != -* ]] || prints "${word%%=*}"
    done
}

runs_elsewhere() {
    local place=${elsewhere[$1]-}

    [[ $place ]] || return 1
    [[ ! -e $SPVMILL_SOURCE/.git ]] || grep -Fq -- "${place#* }" "$SPVMILL_SOURCE/${place%% *}" ||
        fail "${place%% *} does not run: $1"
}

is_built() {
    grep -Eq "(^| )$1\\\$\\(EXEEXT\\):" "$BUILD/Makefile"
}

# Whether it starts a script of the tests, or a program that the build has a rule for.
is_tool() {
    local program

    program=$(sed -E 's/^cd build && ([A-Z_]+=[^ ]* )*\.\.\///; s/ .*//' <<<"$1")
    case $program in
    make) [[ $1 =~ ^'make -C build bench'( |$) ]] ;;
    build/*) is_built "${program#build/}" ;;
    *) [[ $program == tests/* && -x $SPVMILL_SOURCE/$program ]] ;;
    esac
}

# These take minutes, so it is enough that they take their arguments and set to work.
starts() {
    local status=0

    if [[ ! -d ${SPVMILL_SHARED-} || ! -d ${SPVMILL_PEER-} || ! -e $BUILD/benchmark ]]; then
        echo "not started, for lack of the peer, ../shared or \"make programs\": $1"
        return
    fi
    timeout 1 bash -c "$1" >stdout 2>stderr </dev/null || status=$?
    ((status == 0 || status == 124)) || fail "exit status $status: $1"
}

# A clone of links, so that what the tools write lands here.
enter_clone() {
    mkdir -p clone/build
    ln -s "${SPVMILL_SHARED:-none}" shared
    find "$SPVMILL_SOURCE" -mindepth 1 -maxdepth 1 ! -name build -exec ln -s -t clone {} +
    find "$BUILD" -mindepth 1 -maxdepth 1 \( -perm -u+x -o -name '*.so' \) \
        ! -name fuzz ! -name same-result -exec ln -s -t clone/build {} +
    # shellcheck disable=SC2016
    printf 'bench:\n\t./benchmark $(BENCH)\n' >clone/build/Makefile
    grep '^SPIRV_INCLUDE = ' "$BUILD/Makefile" >>clone/build/Makefile
    cd clone || exit
    touch old.tsv # what a tool that was stopped would have written
}

# What is in brackets is optional, and a name in capitals is a file's.
plain_form() {
    local command

    command=$(sed -E 's/ \[[-A-Z][^]]*\]+(\.\.\.)?//g; s/([A-Z])\.\.\./\1/g; s/ FLAG( |$)/ --ccp\1/
                      s/  +# .*//; s/([^ ])  +/\1 /g' <<<"$1")
    printf '%s\n' "${instances[$command]-$command}"
}

# run_command COMMAND OUTPUT
run_command() {
    local command status=0

    command=$(plain_form "$1")
    runs_elsewhere "$command" && return
    if is_tool "$command"; then
        [[ ! ${THOROUGH-} ]] || (mkdir -p tools && cd "$(mktemp -d -p tools)" && enter_clone && starts "$command")
        return
    fi
    case $command in
    './bootstrap run'*)
        [[ ${THOROUGH-} && $BUILD -ef $SPVMILL_SOURCE/build && -e $BUILD/configured ]] || return 0
        command=$SPVMILL_SOURCE/$command
        ;;
    cc\ *) [[ ${THOROUGH-} ]] || return 0 ;;
    *glslang*) need glslangValidator ;;
    sqlite3*) need sqlite3 ;;
    esac
    provide_modules "$command"
    bash -e -o pipefail -c "$command" >stdout 2>stderr </dev/null || status=$?
    [[ $status == 0 || ($status == 1 && $2 == *error:*) ]] || fail "exit status $status: $1"
    is_shown "$2"
}

# Prose may leave out "spvmill" before a subcommand, "build/" before a tool, and a tool's recipe.
try_named() {
    local words

    read -ra words <<<"${1#spvmill }"
    if [[ $1 =~ $not_commands || $1 == 'spvmill COMMAND --help' ]]; then
        return
    elif [[ $1 == 'spvmill '* ]] || spvmill "${words[0]}" --help >/dev/null 2>&1; then
        exists "${words[@]}"
    elif [[ $1 =~ ^(measure-corpus|random-programs)' ' && $1 != *' -- '* ]]; then
        run_command "build/$1 -- -O" ''
    elif is_built "${words[0]}"; then
        run_command "build/$1" ''
    elif [[ $1 == './bootstrap run' || ${elsewhere[$(plain_form "$1")]-} ]] || is_tool "$1"; then
        run_command "$1" ''
    else
        fail "no test runs this, and it is not in not_commands: $1"
    fi
}

# follow PAGE NAME
follow() {
    local how command output

    export PATH=$PWD:$PATH XDG_CACHE_HOME=$PWD/.cache
    unset SPVMILL_CACHE
    command -v glslang >/dev/null || script glslang 'exec glslangValidator "$@"'
    ! declare -F "set_up_$2" >/dev/null || "set_up_$2"
    awk -f "$SPVMILL_SOURCE/tests/pages/commands.awk" "$SPVMILL_SOURCE/$1" >commands
    while IFS= read -r -d '' how && IFS= read -r -d '' command && IFS= read -r -d '' output; do
        if [[ $how == named ]]; then
            try_named "$command"
        elif [[ $how == block ]]; then
            rm "tested.$command" 2>/dev/null || fail "no test runs a block of $command"
        elif [[ $command == ./bootstrap* ]]; then
            run_command "$command" "$output"
        else
            HOME=$PWD run_command "$command" "$output"
        fi
    done <commands
}

# A block whose language is followed by a path quotes that file, in the order of its lines.
test_excerpts_are_in_the_source() {
    local line path='' rest

    while IFS= read -r line; do
        if [[ $line =~ ^'```'[a-z]*\ ?(.*) ]]; then
            path=${BASH_REMATCH[1]}
            [[ ! $path ]] || rest=$(tr -s ' ' <"$SPVMILL_SOURCE/$path")
        elif [[ $path ]]; then
            line=$(tr -s ' ' <<<"$line")
            [[ $rest == *"$line"* ]] || fail "$path does not have: $line"
            rest=${rest#*"$line"}
        fi
    done < <(cat "$SPVMILL_SOURCE"/doc/*.md)
}

# A page that is wrong in any of these ways must fail.
test_faults_are_noticed() {
    local fault

    mkdir -p source/tests
    cp -r "$SPVMILL_SOURCE/tests/pages" source/tests
    # shellcheck disable=SC2016
    for fault in '    spvmill opt --no-such-flag a.spv -o b.spv' 'See `spvmill run --no-such-flag`.' \
        '| `spvmill cache no-such-verb` |' '```sh\nno-such-program\n```' \
        '```console\n$ spvmill run in -o out\n3 shaders\n```' '```\nno-such-program in\n```' \
        '```bash\ntrue\n```' '```sql\nSELECT 1;\n```' 'See `cache no-such-verb`.' 'See `new-program in`.' \
        'See `make new-target`.' '| `ninja -t new` |' '    build/no-such-tool -h' \
        '| `tests/no-such-script 1` |'; do
        printf '%b\n' "$fault" >source/page.md
        if (SPVMILL_SOURCE=$PWD/source follow page.md none) 2>/dev/null; then
            fail "this passes: $fault"
        fi
    done
}

while read -r page; do
    name=${page#doc/}
    name=${name%.md}
    eval "test_${name//[^[:alnum:]]/_}() { follow $page ${name//[^[:alnum:]]/_}; }"
done < <(cd "$SPVMILL_SOURCE" && find README.md doc -name '*.md')
run_tests "$@"
