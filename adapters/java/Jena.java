import org.apache.jena.iri.IRI;
import org.apache.jena.iri.IRIFactory;

/** Apache Jena's IRIFactory.create, which refuses nothing. Its `construct` would refuse even a port of 80. */
class Adapter extends Helpers {
    static final Class<?> REFUSAL = Refusal.class;
    static final String[] OPERATIONS = {"join"};
    static final IRIFactory FACTORY = IRIFactory.iriImplementation();

    static Object[] parse(String input, String base) {
        IRI iri = base == null ? FACTORY.create(input) : FACTORY.create(base).resolve(input);
        return new Object[] {
            iri.getScheme(), iri.getRawUserinfo(), iri.getRawHost(),
            iri.getPort() == IRI.ILLFORMED_PORT ? REFUSED : port(iri.getPort()),
            iri.getRawPath(), iri.getRawQuery(), iri.getRawFragment(), iri.toString(),
        };
    }
}
