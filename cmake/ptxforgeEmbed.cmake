# A script: writes the bytes of INPUT to OUTPUT as the array NAME, in a source
# file that is both C and C++. Copies HEADER, if there is one, to COPY.

if(HEADER)
  file(COPY_FILE "${HEADER}" "${COPY}" ONLY_IF_DIFFERENT)
endif()

file(READ "${INPUT}" hex HEX)
file(SIZE "${INPUT}" size)
string(REPEAT "." 32 line)
string(REGEX REPLACE "(${line})" "\\1\n" hex "${hex}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
file(WRITE "${OUTPUT}" "#include \"${NAME}.h\"

/* The driver wants a fatbin aligned, and PTX ended by a zero. */
__attribute__((aligned(16))) const unsigned char ${NAME}[] = {
${bytes}0};
const size_t ${NAME}_size = ${size};
")
