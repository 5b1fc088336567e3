;; Guile's (web uri). Its regular expressions are the C library's, so they take no NUL, and see
;; text in the locale's encoding.
(use-modules (web uri) (ice-9 regex))
(setlocale LC_CTYPE "C.UTF-8")

(define abilities "\"capabilities\":[\"build\"]")
(define refusal 'uri-error)

(define (components uri)
  (let ((host (uri-host uri)))
    `((scheme . ,(and=> (uri-scheme uri) symbol->string))
      (userinfo . ,(uri-userinfo uri))
      (host . ,(if (and host (string-index host #\:)) (string-append "[" host "]") host))
      (port . ,(and=> (uri-port uri) number->string))
      (path . ,(uri-path uri))
      (query . ,(uri-query uri))
      (fragment . ,(uri-fragment uri))
      (href . ,(uri->string uri)))))

(define (parsed input)
  (or (string->uri-reference input) (throw refusal "not a URI reference")))

(define (parse input) (components (parsed input)))

(define (whole pattern)
  (let ((regexp (make-regexp (string-append "^" pattern "$"))))
    (lambda (text) (regexp-exec regexp text))))
(define scheme? (whole "[A-Za-z][A-Za-z0-9+.-]*"))
(define port-number? (whole "[0-9]{1,5}"))
(define address? (whole "\\[([^]]*:[^]]*)]"))

;; The keyword and argument that set a component, or #f. The constructor checks a host and a port,
;; and takes the rest as URL text.
(define (setting uri component value)
  (let* ((userinfo (or (uri-userinfo uri) ""))
         (colon (or (string-index userinfo #\:) (string-length userinfo))))
    (case (string->symbol component)
      ((scheme) (and (scheme? value) (list #:scheme (string->symbol value))))
      ((user) (list #:userinfo (string-append (uri-encode value) (substring userinfo colon))))
      ((password) (list #:userinfo (string-append (substring userinfo 0 colon) ":" (uri-encode value))))
      ((host) (list #:host (cond ((address? value) => (lambda (found) (match:substring found 1))) (else value))))
      ((port) (and (port-number? value) (list #:port (string->number value))))
      ((path) (list #:path (encode-and-join-uri-path (string-split value #\/))))
      ((query) (list #:query (string-append "k=" (uri-encode value))))
      ((fragment) (list #:fragment (uri-encode value)))
      (else #f))))

(define (build input component value)
  (let* ((uri (parsed input)) (change (and (uri-host uri) (setting uri component value))))
    (and change
         (components
          (apply build-uri-reference ; of two equal keywords, the last counts
                 #:scheme (uri-scheme uri) #:userinfo (uri-userinfo uri) #:host (uri-host uri)
                 #:port (uri-port uri) #:path (uri-path uri) #:query (uri-query uri)
                 #:fragment (uri-fragment uri) change)))))
