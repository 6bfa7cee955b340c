require ["fileinto", "mailbox", "variables", "editheader", "environment",
         "vnd.dovecot.environment", "vnd.dovecot.execute"];

# The milter gave one answer for all recipients. This reader's own may differ. If the daemon is
# down, the milter's stands.
if allof (environment :matches "vnd.dovecot.username" "*",
          execute :pipe :output "verdict" "nearword-verdict" ["${1}"]) {
  if string :contains "${verdict}" ["spam", "ham"] {
    deleteheader "X-Spam-Flag";
  }
  if string :contains "${verdict}" "spam" {
    addheader "X-Spam-Flag" "YES";
  }
}

# nearword removes any copy of this header that a sender wrote.
if header :is "X-Spam-Flag" "YES" {
  fileinto :create "Junk";
  stop;
}
