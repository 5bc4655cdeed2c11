/* Generated from the system file. */
SECTIONS {
$carried
}
