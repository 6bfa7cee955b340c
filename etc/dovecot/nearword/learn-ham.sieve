require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables", "special-use"];

if environment :matches "imap.mailbox" "*" {
  set "folder" "${1}";
}

# Emptying Junk is no praise. nearword knows the usual names of Trash too, for a client that
# ignores the server's choice.
if specialuse_exists "${folder}" "\\Trash" {
  stop;
}

if environment :matches "imap.user" "*" {
  pipe :copy "nearword-learn" ["ham", "${1}", "${folder}"];
}
