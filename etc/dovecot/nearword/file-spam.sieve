require ["fileinto", "mailbox"];

# nearword removes any copy of this header that a sender wrote.
if header :is "X-Spam-Flag" "YES" {
  fileinto :create "Junk";
  stop;
}
