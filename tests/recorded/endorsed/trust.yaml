channel: mychannel
genesis: 0d3b6f63272573a2e3919514f1a6319c750ccc048bd78be2342bbe6c4de7a17e
registry: selvage-registry
rollup_deadline_blocks: 10000
roots:
- from_block: 0
  msp_id: Org1MSP
  public_key: '-----BEGIN PUBLIC KEY-----

    MIIHsjALBglghkgBZQMEAxIDggehALFxrJy5WWfbYUDyS4TAzaoAJ1uKtv2Rhenj

    yws6Ac0I8TtHCvCDmGKouUSSXezza6IaNzIIsa+pvLmkG2hnjjI0Zq4iMuuJyGc7

    KmqIGpi59lhbX3HUsYrtAwEk3pp8XyMsSzM7DhfTwu7WC8Y1/zVF01EhSm4q5WV+

    iu1yBFEgj7Rxq3Og0wVD9HEcEoEWZFhKxqbhhx7wuv/l8L2A1xD4cXk/QzSEO7sK

    M+rMUEFxzmRdTNGjvQokZMOzvPzCguEsLPOi1KVbpD563YY4/smubwOadbAzY5aN

    MOVl+G8n+cu3QlK0CEgvXietVmVcXfrPy4QKSffDibiyOpfbUQbJTbJkKah1vanE

    51nPzjP46v3bK9fTpk+YtZ+n/K9IqyPKiy453wWwkolUkCy7hWYDVQ4FqzyvxK6N

    5vVo2UmWUFzPDzxgPNnoCe2bh8MYdFib3/crxdm0ycLDhhsdQP7MiPrYzXAYeDS6

    0OUljCNLTs3HDQlHlRRqOUvBWKylgeJLRn6FNEyJOMwKPtCe2GH2xEc8LIZgLN4J

    EFNaEaTteSh24mtRrvpLm/JxmthA3F2Q7DLiCQfUxdif0odgk164Q/3VOF7LTLvo

    wyEUX/k0ZvCIK+IDu18aCngFwRFhglYSI8n/fy8RXr07qAOK9g8ugPay6j2iw7/o

    3oT+hMa7TS2kQ8KHejf1ayWfwx1I1lKxHWouPW5qdQVc8eCsfy9Ea1K7WDqY8h7S

    8/Nj/WyGkKh1Btk+UJGMVXZkSlw0j6DXE2V2WmuOllOekDSCFdE+NImGlwaMCaf3

    EJ6KnntcGtyS5DT2bA1vIkPH0l7mfqVXZH2lAFfuc3dlOASgVt3rgWM52Wy3iXAw

    fmnmB1dwc4ix5vAbvxbd4b0mBQlMrcMJDWTWgZIQxW81s3hVtcv+Q5/liYQ+J6x0

    T4dwYGMuc3L70dLm1zl9RySAILaDsg9bc3FOfJilgmQfsiAR8vEtV/462WVYtnF5

    mFhzrIm93qa8BXoDk6WKzx8xyAboIQ+6LjUTUNZNjIKbECzidvKY89XjOhoSMf1L

    vki7Y73k77Gcu28G7BWerTTaqtNJC1cPtSSbBCVc9kZ5Q9w6fgp9dPaaFk63fg+I

    iJA8sCoj5mW6n4GAKouMceW9/QVYGMeANecbYyW7uESJ9ZDQUZGR0z2w6avM+OJY

    FoTkArdMQM6dtxZvo5d7jrx+zSZ/HU/z3Nctda73e0q7THTbxEy8mFSxfctD6baY

    l+qVa7nSMScaAgZZJzeJ2Ld7qXz1H8DYcjuBF3JkLvDGd1KrRNkznfeLVQTGqYRr

    OWDvquRKepkvJhbexVrTKxYJDwI7/wWmJboHJGtUZKUioU6uN7EKUayJm7JhzSOf

    e9k1BmKGEEJXbC5Ql6Cw+IAZhYy5Vsq3B4+6uDoanDwxNOqiaFcCVfI9dzXP6jn+

    zHngJgPyvhBmxEiTp3+P7wu+N9ThtrGSCrBBmzVDW88fF0EauBMlv1G7iPDpvyEN

    FjiOMBieJjDiRgnTFOlpeuA6+mPa/oIRL8w73eO1KCtWxAy0kb0awFh/gM6neXjn

    0hDzfLbFi/D7DZqFlopru0kgfpjpIcb8FHXn3Jf23uOIjXDQCFS6+IC9zR8IpMdH

    7P0ExOsLOrZAZD2TrMmM5VaXAA8Jl+to/e2TrniglmbEW+zBm8miobuObPLcUAnt

    VBTN5cr1At0gkzotmus4qufLc1x6Fw8hGkoat3UcPtnUT5P3eAkjm2iOyyH4hl5c

    PXR+aI+bT7qkxyozdLEGKvIY1Ff0kqswgqybKuZmLhudMrRCHmO3F/Ji/GxJlg5D

    o08Z1fRigqcc2U2mVC6ooQXDBCn6GTy0sz4ygeAbwA1VV7FeFkbUEcGUTdj/nbMp

    iwUBfp9eVcAzWcp3GEirZmlaGSS3uPcwPPZVpbAnM6in/tiCCv8vjq9KjfM5X2xB

    EUJ5VPygZ82mNxFkp3Cp50R80VRj/PGMEsGIvluYTZzN2IhuV5gZbqQPSr/aaDi9

    LJ5YM6DCDXmFusQ15ywBeAilwd4/qbBJxkq2OILkGwPA6iH3tzl5isubi2kof6xE

    AStyJ7XmkKosTY0iY1UHkBJ1HKdXq5jHWZU/6dsxPDDYdS66gKk4ZLgzMfHsPtuK

    TsnHxTtJVAtrRnH5NTnPweAJn4y9KntmPa3D/GIqR2KiQ04gxFLknajzaXtVUnA5

    HZR83FiHX7cKqQ5wmb/wqtewivKrJcfwKoy8iwhYT25MBIuZbDMskWWkh0iUnUmP

    ZNO7ciW3hMJJ0Rd8efIinuJ2JgP7wFae9Hda1XjJnVBfAZeqYv/B4GN2NUHVxvWn

    8btXREvIUwu3SS0EejKiUsdTyJb766QMleWJGCi1vvfkWwT5rpGCwVOe7kHoVhUv

    tXncntk4T4sSOvDzMV5vZecteoX8uLiUeMjtXl5t3Uk7vvtoXi0ldiCpMTls+kQ6

    sgD799FTUlFOTKWo+apHzzvHYwDHC/oxHb4AcqnO6nrm4OsRWtve8dFk3auAQ72d

    lrhMoklNKOVGx5HM7CD7mHj9RxOfwWLyIenRUH9j25PdwGotsnrdhKdULzcdnUEj

    jPrWw3eR

    -----END PUBLIC KEY-----

    '
- from_block: 0
  msp_id: Org2MSP
  public_key: '-----BEGIN PUBLIC KEY-----

    MIIHsjALBglghkgBZQMEAxIDggehAAivzFD5r2sZGxmnVcvWaHAchlEArBa8OQOo

    fqjB7iqcda3n/YEzt1lVlz9ZDjpKwKtoHLCyhLoH9GzLDVxHgjLOUi0Lt5ZuvVwm

    DTaKDcYDXMmg0Wok+ZNawFsTPZoF8GT6c1wUt/bcxNAmfFjLcTw27YiXQQwXFLhv

    n81QIeUj5JgWeSMNX1ZN5R8bVIDjDNLBuFYR7qoLhhGsNDguKAFpDektH3Eu+gEE

    YXv9W8Z2I9jYVjYt52zFHi5rgYJfKlfa2sLu7QIKTPDYyYc8i5+BCjw2MUXjsh5H

    CL0SDla5w1vzo5YZRw3dadG6e+Aw6l4GJachLgIotiRUJslZLcG5s3IWLTrlFjnb

    50Bi7h6hRw39yYAR0jFxQZlUPUE/ZPxYCYOaxjrNZh1gAgfha2UND1AgU75lsuI/

    L+61TC7JCBR/GLXXa7SFlfHeovGaq87PmIKYoiiaZ82hb+nrWDR7fhLQnqPAJcEK

    aL00BoZV4G9eCV1xq/QAVxsra1V79PVn+pTZcdChoExb/aCIpnFrgQIGug6Vx9ta

    XR8rhNbonFPc3YR2Wyib8mnXOdErg1dBwUytUwVWBXMfzyClMtFT4lbZTdb1srh7

    xWUlDWOpxMHTiYJWiQGjfD0zvh5g1E6P4tTW8DWqzE9RpvPIaxSHQC2Zuw3OtMZO

    phHOdXhg5Shht/76lSKNy/3OiVNdDRlTFZ5UjeFgVVJg1zYxNjm0WCFQ4nUWSUVD

    +lxlLdbzMpUjex2w+Y3qOLJ+JS25iAoQDJeyYuvUnKLHZTqAUrn7a5z8/MHHaV6L

    Hh3HmsRLTE9Kjk7xbvLMS38oM776ZgdcEv3Cw9uVt26Uio/MEzp6/btLMWqV4fso

    JZ1/aZ8/P0xNbxg0tjfIXJ5GPk1jf+/K9iV+oAp9ThG0M/DfeWmBhjRuw2/QH0Kl

    6vjDHBvVAmyiYg4CCXpSe1XQQIO5qCpNE5QFbBNb/JErfP8PccwrNZzlq0cN4NkN

    i/3NIqvIlZrNjzlkaFOdkl7OdozUvNNsy9KI6uO0IBWCCjLpa+uyz+Nj/7GoVfVf

    c2nU/6ZIyMfYy2xznYbtiUxa6A0Eof9CWpxE2BjWr9mGeW1GfWs8gOhctFoJ91Ej

    J2RerNUhwEPDXgKvRvpA02UJFTewkCeh6qZuZhdzCJECwgm1h3EbLTE6vpKxoCjx

    +Q473MOJLKTHxmqroG9i0jVCcDrRMv3p8IUlG9FktQjotP2YRMloetgrtCWK5iED

    K1xjDeWWhQT80Ynf5ZLJDHfkXEvAf09HxibGMrjpEyZK3MgZaAJLQY9YdkNA38dY

    odK8JBJ6pjMSXXl/ZPj35YV6ACBdwruziGz5uYNMMH27HXTcpsiew9WKyPIeDEMK

    qIxcoRbjQJqPV49nUOPxMUcXLCNjaXnUSzbGhybMWuo/tdP2AtGcS/+DWqkIKhmL

    0or+TpaU98TpnKmAz2vuaZVJMy8I1OVqYYLJbQg/SAv3gYZxPB2W3h8IgB/F4d87

    r374XF0CfsUf7uLQKvetcfOuufYbd4nIzOAWlbYTGUpsZgjsCvDMb96Nz/6ooeDM

    aORDasLXcgABUtWxw1tgGd8b9uvJtP6GnUCbVueJzFQ3/qoSbE/Y1FpKPpy+nldi

    55HtI/OHQ44voJm0FJfsw0IKMNSDVppgN0l4ilwWOibZSicIjx5zhwroKMV1pDFW

    Yx2CDETZcA41V7SboRcKIdghqx5psBA9RwybTlPrSGX5mrMvzfytj9cumefOOBV+

    iDID5p2a2uCk8DclivgaE7b0o3ilYTu+tRc/VU0IWrf0urAcmwFx2Gykus22NUCc

    sM+kWA+LQR1y3WQR5KRgb2yyqwXgWzb+sutGptkB4FL0KGztIwn+Oa3wbyF58WIN

    Pyib/ajOCYB0dttEWnTOedL38d7+0yty7zlb03VF3QJvs9XahtzrZyxZ/JkcLvQC

    xO8Bd2tg2yVvzjJEP8NSB1xaYAVzTyfrqmjqeTE+iCQHUfIpYNoQmwxhnMouHjx/

    tDCROGteldy8Vuc/QKZ001FCImyoBTkuBvGJdmVXoE+5LXDiy79mLoc9SUsjM0qW

    ohoajo3YXsUVtc4S2HQ8F2dCZB2Cggt+0L8zzPd9cLYcMRfUGtVKCRwqTxKJNPMD

    y6fyyCH88QsD8V54QVm4I7QFUhx4GPJ6pKrZIPsDd/UJkha4TYAncfofJBgbwJA8

    2LNi7sWJfbmI0DNxMJCDh6O16dAl1FjF0X3wipYtQfykXbLelhwGl9dGYywoqjto

    k0zw7RfwobheH7EPCG1v+ZPJhlIqcormtQkgEGI9ye0u6k4LDxpmokuZZSBOAVEV

    1oR2OuxgEe4SXIJa3xFb8lsBDMOB1/28vy8p8U2TIL90rfaiFdg8ay01yf/jwWuC

    pUggk8z680bPC2p7sFmuY3neYNdgR4pdMhwnAABwAWVcD5mXKdl2iOzC7QMLhe0P

    +kKT1JHnnBoPUhlja0S/fZdZ2pB+q3bcrYlQ3wVLpZdh6uWtAgVPqbeQ/TSvYmda

    AVv/gH9ihVot4/Tn2uxyy3DFrr5EWlXaEpt5hoPFLizdFJZ9saaRlyGkiTdQ5Q1M

    QcQXt3Pb

    -----END PUBLIC KEY-----

    '
rules:
- chaincode: asset
  from_block: 5
  seals: everything
version: 2
