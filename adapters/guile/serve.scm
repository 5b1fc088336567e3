(define special (char-set-union (ucs-range->char-set 0 32) (char-set #\" #\\)))

(define (spelled char)
  (cond ((char<? char #\space) (string-append "\\u" (string-pad (number->string (char->integer char) 16) 4 #\0)))
        ((char-set-contains? special char) (string #\\ char))
        (else (string char))))

(define (quoted text)
  (cond ((not text) "null")
        ((string-index text special) (string-append "\"" (string-concatenate (map spelled (string->list text))) "\""))
        (else (string-append "\"" text "\""))))

(define (fields pairs)
  (string-join (map (lambda (pair) (string-append "\"" (symbol->string (car pair)) "\":" (quoted (cdr pair)))) pairs) ","))

(define (attempt call . arguments)
  (catch #t
    (lambda ()
      (let ((parts (apply call arguments)))
        (if parts (acons 'outcome "ok" parts) '((outcome . "abstain") (error . "its API has no such operation")))))
    (lambda (key . details)
      `((outcome . ,(if (eq? key refusal) "reject" "crash")) (error . ,(simple-format #f "~a: ~s" key details))))))

;; `component` is #f unless a setter is to be called.
(define (reading input component value)
  (let ((own (if component (attempt build input component value) (attempt parse input))))
    (if (and component (assq-ref own 'href))
        (string-append "{" (fields (attempt parse (assq-ref own 'href))) ",\"built\":{" (fields own) "}}")
        (string-append "{" (fields own) "}"))))

;; The protocol loop.
(use-modules (ice-9 rdelim) (ice-9 match) (ice-9 binary-ports) (rnrs bytevectors))

(define quote-or-backslash (char-set #\" #\\))

;; The character that an escape stands for, and where the escape ends.
(define (escape-at json at)
  (define (unit at) (string->number (substring json (+ at 2) (+ at 6)) 16))
  (let ((letter (string-ref json (+ at 1))))
    (cond ((not (eqv? letter #\u))
           (let ((known (string-index "bfnrt" letter)))
             (values (if known (string-ref "\b\f\n\r\t" known) letter) (+ at 2))))
          ((<= #xD800 (unit at) #xDBFF) ; always half of a pair: a lone one is never sent
           (values (integer->char (+ #x10000 (* #x400 (- (unit at) #xD800)) (- (unit (+ at 6)) #xDC00))) (+ at 12)))
          (else (values (integer->char (unit at)) (+ at 6))))))

;; Every string of a request, keys too, in order.
(define (strings json)
  (let outside ((at 0) (found '()))
    (match (string-index json #\" at)
      (#f (reverse found))
      (opening
       (let inside ((at (+ opening 1)) (pieces '()))
         (let* ((end (string-index json quote-or-backslash at)) (pieces (cons (substring json at end) pieces)))
           (if (eqv? (string-ref json end) #\")
               (outside (+ end 1) (cons (string-concatenate-reverse pieces) found))
               (call-with-values (lambda () (escape-at json end))
                 (lambda (char next) (inside next (cons (string char) pieces)))))))))))

;; No Scheme parser resolves, so a base is always null.
(define (readings words)
  (match words
    (("input" input "base" "build" "component" component "value" value . rest)
     (cons (reading input component value) (readings rest)))
    (("input" input . rest) (cons (reading input #f #f) (readings rest)))
    ((_ . rest) (readings rest))
    (() '())))

(define (send . texts)
  (put-bytevector (current-output-port) (string->utf8 (string-concatenate texts)))
  (force-output))

(set-port-encoding! (current-input-port) "ISO-8859-1")
(setvbuf (current-input-port) 'block 65536)
(send "{\"protocol\":1," abilities "," (fields (map cons '(name version) (cddr (command-line)))) "}\n")
(do ((request (read-line) (read-line))) ((eof-object? request))
  (send (substring request 0 (string-index request #\,))
        ",\"readings\":[" (string-join (readings (strings request)) ",") "]}\n"))
